/* JUnit XML, as libxml2 reads it. */
#include "tests/self/reports/samples.h"

static const char *query(const char *xpath)
{
    outcome result = RUN("xmllint", "--nonet", "--xpath", text("string(%s)", xpath), "junit.xml");
    assert_status(result, 0);
    return text("%.*s", (int)strlen(result.out) - 1, result.out);
}

TEST(each_status_has_its_element_and_is_counted)
{
    REPORT("a.json", "a", "\"started\": \"2030-01-02T03:04:05Z\",", verdict("p", 0, "pass", ""),
           verdict("f", 0, "fail", "wrong\\nat [3]"), verdict("t", 0, "timeout", "hangs"),
           verdict("c", 0, "crash", "dies"), verdict("s", 0, "skip", "no doubles"),
           verdict("xf", 0, "xfail", "known"), verdict("xp", 0, "xpass", "mended"),
           verdict("p", 1, "pass", ""));
    assert_status(HSATEST("report", "a.json", "--junit", "junit.xml"), 1);
    ck_assert_str_eq(
        query("concat(//@tests, ' ', //@failures, ' ', //@errors, ' ', //@skipped, ' ', //@time)"),
        "7 2 2 2 1.750");
    ck_assert_str_eq(query("concat(count(//failure), count(//error), count(//skipped), count(//testsuite))"),
                     "2222");
    ck_assert_str_eq(query("//@timestamp"), "2030-01-02T03:04:05");
    ck_assert_str_eq(query("//testcase[@name='f']/failure/@message"), "wrong");
    ck_assert_str_eq(query("//testcase[@name='f']/failure"), "wrong\nat [3]\nreplay: hsatest run 'f'");
    ck_assert_str_eq(query("//testcase[@name='xf']/skipped/@message"), "expected failure: known");
    ck_assert_str_eq(query("//testsuite[2]/testcase/@classname"), "gpu:1");
    ck_assert_str_eq(query("//property[@name='seed']/@value"), "7");
}

/* What Ant's schema, the stricter of the two common ones, demands. */
TEST(the_structure_is_the_schemas)
{
    REPORT("a.json", " ", "", verdict("f", 0, "fail", "wrong"), verdict("t", 1, "timeout", "hangs"));
    assert_status(HSATEST("report", "a.json", "--expect-nodes", "b", "--junit", "junit.xml"), 1);
    static const char *const violations[] = {
        "/testsuites/@*",
        "//testsuite[not(normalize-space(@name) and normalize-space(@hostname) and @package and @id)]",
        "//testsuite[not(@tests = count(testcase) and @timestamp and @time >= 0)]",
        "//testsuite[not(@failures = count(*/failure) and @errors = count(*/error))]",
        "//testsuite[not(*[1][self::properties])]",
        "//testsuite[not(*[last() - 1][self::system-out] and *[last()][self::system-err])]",
        "//testcase[not(@name and @classname and @time >= 0) or count(@*) > 3 or count(*) > 1]",
        "//failure[not(@type)] | //error[not(@type)]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(violations); i++)
        ck_assert_msg(g_str_equal(query(text("count(%s)", violations[i])), "0"), "found %s", violations[i]);
    ck_assert_str_eq(query("//testsuite[@name='report']//error/@message"), "no report from b");
}

TEST(markup_and_control_characters_stay_text)
{
    REPORT("a.json", HOSTILE_JSON, "", verdict(HOSTILE_JSON, 0, "fail", HOSTILE_JSON));
    assert_status(HSATEST("report", "a.json", "--junit", "junit.xml"), 1);
    assert_contains(query("//testcase/@name"), HOSTILE_SHOWN);
    assert_contains(query("//failure"), HOSTILE_SHOWN);
    assert_contains(query("//@hostname"), HOSTILE_SHOWN);
    ck_assert_str_eq(query("count(//img)"), "0");
}
