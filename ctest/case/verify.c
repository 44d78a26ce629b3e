/* The checks that follow a case's body. */
#include "ctest/case/state.h"

static void compare(ht_case *t, ht_slot *slot, GString *problems)
{
    ht_slot_read_back(t, slot);
    ht_error error;
    ht_mismatch mismatch;
    ht_insist(t, ht_compare(&slot->comparison, &mismatch, &error), &error);
    t->round.checked = true;
    slot->wrong = mismatch.count > 0;
    if (slot->wrong)
        g_string_append_printf(problems, "%s\n", g_strchomp(mismatch.description));
}

static void suggest_rounding(const ht_round *round, GString *problems)
{
    for (unsigned i = 0; i < round->launches->len; i++) {
        const char *rounding = ((ht_launched *)round->launches->pdata[i])->rounding;
        if (rounding) {
            g_string_append_printf(problems, "%s: does it test its ids?\n", rounding);
            return;
        }
    }
}

void ht_case_needs_no_check(ht_case *t)
{
    t->needs_no_check = true;
}

static void refuse_empty_pass(ht_case *t)
{
    const ht_round *round = &t->round;
    for (unsigned i = 0; i < round->slots->len; i++) {
        const ht_slot *slot = round->slots->pdata[i];
        if (slot->role == HT_ROLE_OUTPUT && !slot->comparison.expected && !slot->inspected)
            ht_fail(t, "%s: this output is never checked; call ht_expected or ht_actual", slot->name);
    }
    if (round->launches->len && !round->checked && !t->needs_no_check)
        ht_fail(t, "the case launches a kernel but checks nothing; call ht_expected, or ht_actual and then "
                   "ht_assert");
}

void ht_verify(ht_case *t)
{
    const GPtrArray *slots = t->round.slots;
    ht_launches_flush(t);
    ht_stage("while checking the results");
    g_autoptr(GString) problems = g_string_new(NULL);
    for (unsigned i = 0; i < slots->len; i++) {
        ht_slot *slot = slots->pdata[i];
        if (slot->filled)
            ht_slot_check_memory(t, slot, problems);
    }
    if (strstr(problems->str, ": overrun: "))
        suggest_rounding(&t->round, problems);

    size_t before_comparing = problems->len;
    for (unsigned i = 0; i < slots->len; i++) {
        ht_slot *slot = slots->pdata[i];
        if (slot->comparison.expected)
            compare(t, slot, problems);
    }
    if (problems->len)
        ht_end(t, HT_FAIL, problems->len > before_comparing ? HT_CAUSE_CHECK : HT_CAUSE_GUARD,
               g_strchomp(problems->str));
    refuse_empty_pass(t);
}
