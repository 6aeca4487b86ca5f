/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_JSON_IDENTITY_H
#define RTLA_JSON_IDENTITY_H

#include "json/build.h"
#include "json/get.h"

/* These add their keys to a task's object, with null for what is not known. */
void put_identity(json_t *object, const struct identity *identity);
void put_user_stack(json_t *object, const struct user_stack *stack);

const struct identity *get_identity(struct decoder *decoder, const json_t *object);
const struct user_stack *get_user_stack(struct decoder *decoder, const json_t *object);

#endif /* RTLA_JSON_IDENTITY_H */
