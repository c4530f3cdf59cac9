/* The `require` rules of a stage that concern its parameters alone. */
#pragma once

#include "lang/stage.h"
#include "lang/value.h"

/* Whether the rule also depends on a picture, so that only inference can check it. */
bool rule_needs_input(const stage *def, const stage_rule *rule, const value *values);

/* Checks the rules that depend on parameters alone. `changed` is one of `values`, and its first
 * number is taken to be `number`. */
tfcap_status check_own_rules(const stage *def, const value *values, const value *changed,
                             double number);
