/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_LOOKS_H
#define RTLA_ISOLATION_LOOKS_H

#include "isolation/audit.h"

/* Each remedy's look at the machine. None of them changes anything. */

/* boot_options.c */
void look_at_tick(struct audit *audit);
void look_at_rcu(struct audit *audit);
void look_at_clocksource(struct audit *audit);
void look_at_skew_tick(struct audit *audit);
void look_at_idle_poll(struct audit *audit);

/* scheduler.c */
void look_at_scheduler(struct audit *audit);
void look_at_tasks(struct audit *audit);
void look_at_kernel_threads(struct audit *audit);
void look_at_quotas(struct audit *audit);
void look_at_rt_throttling(struct audit *audit);
void look_at_fair_server(struct audit *audit);

/* interrupts.c */
void look_at_irqbalance(struct audit *audit);
void look_at_irqs(struct audit *audit);
void look_at_steering(struct audit *audit);

/* settings.c */
void look_at_workqueues(struct audit *audit);
void look_at_watchdogs(struct audit *audit);
void look_at_huge_pages(struct audit *audit);
void look_at_numa_balancing(struct audit *audit);
void look_at_ksm(struct audit *audit);
void look_at_statistics(struct audit *audit);
void look_at_expedited_rcu(struct audit *audit);
void look_at_mce_polling(struct audit *audit);
void look_at_timer_migration(struct audit *audit);

/* processors.c */
void look_at_siblings(struct audit *audit);
void look_at_frequency(struct audit *audit);
void look_at_idle_states(struct audit *audit);

#endif
