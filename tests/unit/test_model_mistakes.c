#include "sample_model.h"

typedef struct {
    const char *yaml;
    int line;
    const char *cause, *hint;
} Mistake;

static void assert_mistake(const char *start, Mistake mistake)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *yaml = g_strconcat(start, mistake.yaml, NULL);
    g_autoptr(Model) model = model_parse("/models/bank", yaml, &error);
    assert_refused(error, DAYBOOK_ERROR_MODEL, mistake.cause, mistake.hint);
    g_autofree char *place = g_strdup_printf("daybook.yaml, line %d: ", mistake.line);
    assert_contains(error->message, place);
    assert_null(model);
}

#define ASSERT_MISTAKES(start, mistakes)                                                                     \
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)                                                      \
    assert_mistake(start, (mistakes)[i])

static void broken_yaml_is_placed(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"# nothing\n", 1, "the model is empty", NULL},
        {"- a\n", 1, "must be a map", NULL},
        {"title: a\n\tcubes: b\n", 2, "not valid YAML", "spaces"},
        {"title: a\n\ncubes: \xff\n", 3, "not valid YAML", "UTF-8"},
        {"title: a\ncubes: {}\ntitle: b\n", 3, "duplicate key \"title\"", "line 1"},
        {"title: a\n---\ntitle: b\n", 2, "a second YAML document", NULL},
        {"title: \"a\\0b\"\n", 1, "zero byte", NULL},
        {"title: !env NAME\n", 1, "unknown tag", NULL},
        {"title: a\ncubes: &self [*self]\n", 2, "no complete anchor", NULL},
        {"[a]: b\n", 1, "a key must be a word", NULL},
        {"title: a\ncubes: {}\n", 2, "holds no cube", NULL},
        {"\"\\e[2J\": a\n", 1, "unknown key \"?[2J\"", NULL},
    };
    ASSERT_MISTAKES("", mistakes);
}

static void deep_or_swollen_yaml_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *deep = repeated("title: ", "[", 100000, "");
    assert_mistake("", (Mistake){deep, 1, "nested more than 80 deep", NULL});

    g_autoptr(GString) bomb = g_string_new("title: [&a0 [x, x, x, x]");
    g_autoptr(GString) tower = g_string_new("title: [&a0 x");
    for (int i = 1; i < 100; i++) {
        g_string_append_printf(bomb, ", &a%d [*a%d, *a%d, *a%d]", i, i - 1, i - 1, i - 1);
        g_string_append_printf(tower, ", &a%d [*a%d]", i, i - 1);
    }
    assert_mistake(bomb->str, (Mistake){"]", 1, "too large, with its aliases expanded", NULL});
    assert_mistake(tower->str, (Mistake){"]", 1, "nested more than 80 deep", NULL});
}

static void a_cube_needs_its_kind_date_and_key(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"    date: day\n", 2, "\"book\" needs \"kind\"", "snapshots"},
        {"    kind: snapshot\n", 4, "unknown kind \"snapshot\"", "\"snapshots\""},
        {"    kind: events\n", 2, "needs \"date\"", NULL},
        {"    kind: events\n    date: dya\n", 5, "unknown column \"dya\"", "\"day\""},
        {"    kind: events\n    date: id\n", 5, "has the type text", NULL},
        {"    kind: snapshots\n    date: day\n", 2, "needs \"key\"", NULL},
        {"    kind: snapshots\n    date: day\n    key: [day]\n", 6, "other than the cube's date", NULL},
        {"    kind: snapshots\n    date: day\n    key:\n    - id\n    - id\n", 8, "names \"id\" twice", NULL},
        {"    kind: events\n    date: day\n    key: n\n    derived: {n: {type: text, sql: id}}\n", 6,
         "cannot use the derived column", NULL},
        {"    kind: events\n    date: day\n  Book: {}\n", 6, "clashes with \"book\"", NULL},
        {"    kind: events\n    date: day\n  ../up: {}\n", 6, "cannot be a name", "letters"},
    };
    ASSERT_MISTAKES("cubes:\n  book:\n    columns: {day: date, id: text}\n", mistakes);
}

static void a_column_needs_a_name_and_a_type(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"      n: intger\n", 7, "unknown type \"intger\"", "\"integer\""},
        {"      n: varchar(20)\n", 7, "unknown type", "\"text\""},
        {"      n:\n", 7, "\"n\" lacks a value", NULL},
        {"      n: decimal\n", 7, "needs a precision and a scale", "decimal(18,2)"},
        {"      n: decimal(39,2)\n", 7, "out of range", "38"},
        {"      n: decimal(2,3)\n", 7, "out of range", NULL},
        {"      n: {type: decimal(18,2)}\n", 7, "unknown key \"2)\"", "quote"},
        {"      n: {type: text, lable: N}\n", 7, "unknown key \"lable\"", "\"label\""},
        {"      DAY: text\n", 7, "clashes with \"day\"", "case"},
        {"      a.b: text\n", 7, "cannot be a name", "dot"},
        {"      any: text\n", 7, "cannot be a name", NULL},
        {"    derived:\n      n: {type: text}\n", 8, "needs \"sql\"", NULL},
        {"    derived:\n      Day: {type: date, sql: day}\n", 8, "clashes with", NULL},
    };
    ASSERT_MISTAKES("cubes:\n  book:\n    kind: events\n    date: day\n    columns:\n      day: date\n",
                    mistakes);
}

static void bands_and_hierarchies_are_checked(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"    band: {}\n", 11, "unknown key \"band\"", "\"bands\""},
        {"    bands:\n      b: {of: dbd, from: [0]}\n", 12, "unknown column \"dbd\"", "\"dpd\""},
        {"    bands:\n      b: {of: region, from: [a]}\n", 12, "has the type text", NULL},
        {"    bands:\n      dpd: {of: dpd, from: [0]}\n", 12, "clashes with", NULL},
        {"    bands:\n      b: {of: dpd, from: []}\n", 12, "is empty", NULL},
        {"    bands:\n      b: {of: dpd, from: [0,\n        5, 5]}\n", 13, "not above the one before", NULL},
        {"    bands:\n      b: {of: dpd, from: [0.5]}\n", 12, "cannot hold the bound", NULL},
        {"    bands:\n      b: {of: opened, from: [2020]}\n", 12, "is not a date", NULL},
        {"    bands:\n      b: {of: dpd, from: [0, 1, 2], labels: [a, b]}\n", 12, "3 bounds but 2 labels",
         NULL},
        {"    bands:\n      b: {of: dpd, from: [0, 1], labels: [a, a]}\n", 12, "two bands have the label",
         NULL},
        {"    bands:\n      b: {of: dpd, from: [0], labels: [Under 0]}\n", 12, "two bands", "one more label"},
        {"    hierarchies:\n      h: [opened.yaer]\n", 12, "unknown field", "\"opened.year\""},
        {"    hierarchies:\n      h: [region, region]\n", 12, "twice", NULL},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE, mistakes);
}

static void feeds_and_lookups_are_checked(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"    feeds:\n      f: {file: a.csv}\n", 12, "unknown key \"file\"", "\"files\""},
        {"    feeds:\n      f: {}\n", 12, "needs \"files\"", NULL},
        {"    feeds:\n      f: {files: a, set: {knid: x}}\n", 12, "unknown column", "\"kind\""},
        {"    feeds:\n      f: {files: a, set: {kind: [x]}}\n", 12, "one value", NULL},
        {"    feeds:\n      f: {files: a, rename: {area: regoin}}\n", 12, "unknown column", "\"region\""},
        {"    feeds:\n      f: {files: a, rename: {id: account}}\n", 12, "unknown column", "theirs: ours"},
        {"    feeds:\n      f: {files: a, rename: {a: id, b: id}}\n", 12, "already comes from", NULL},
        {"    feeds:\n      f: {files: a, date_format: DD/DD/YYYY}\n", 12, "not a date format", "DD/MM/YYYY"},
        {"    feeds:\n      f: {files: a, encoding: ansi}\n", 12, "not an encoding", "windows-1252"},
        {"    feeds:\n      f: {files: a, encoding: UTF-8//IGNORE}\n", 12, "not an encoding", NULL},
        {"    feeds:\n      f: {files: a, header: false}\n", 12, "is a list of names", "every column"},
        {"    feeds:\n      f: {files: a, header: [a, a]}\n", 12, "twice", NULL},
        {"    lookups:\n      l: {files: a, take: region}\n", 12, "needs \"on\"", NULL},
        {"    lookups:\n      l: {files: a, on: x, take: [regoin]}\n", 12, "unknown column", "\"region\""},
        {"    lookups:\n      l: {files: a, on: x, take: region}\n      m: {files: b, on: y, take: region}\n",
         13, "the lookup \"l\" already supplies", NULL},
        {"    lookups:\n      l: {files: a, on: x, take: region}\n      m: {files: b, on: y, take: x}\n", 13,
         "\"l\" needs it before", "in order"},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE, mistakes);
}

static void measures_are_checked(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"      m: {sum: balanse}\n", 12, "unknown field \"balanse\"", "\"balance\""},
        {"      m: {summ: balance}\n", 12, "unknown key \"summ\"", "\"sum\""},
        {"      m: {count: '*'}\n", 12, "unknown field", "\"rows\""},
        {"      m: {sum: region}\n", 12, "needs a column of numbers", NULL},
        {"      m: {average: opened.day}\n", 12, "needs a column of numbers", NULL},
        {"      m: {label: M}\n", 12, "does not say what it computes", NULL},
        {"      m: {sum: dpd, max: dpd}\n", 12, "both \"sum\" and \"max\"", NULL},
        {"      m: {sum: dpd, format: percnt}\n", 12, "unknown format", "\"percent\""},
        {"      m: {sum: dpd, format: 2}\n", 12, "unknown format", "0.00"},
        {"      m: {max: region, format: percent}\n", 12, "needs a number", NULL},
        {"      m: {sum: dpd, over_time: averge}\n", 12, "unknown over_time", "\"average\""},
        {"      m: {max: opened, over_time: sum}\n", 12, "needs a number", NULL},
        {"      m:\n        count: rows\n        where:\n          dpd: 1\n          regoin: x\n", 16,
         "unknown field", "\"region\""},
        {"      m:\n        count: rows\n        where:\n          dpd:\n            gt: 1\n            lt: "
         "x\n",
         17, "\"x\" is not a number", NULL},
        {"      m: {count: rows, where: {as_of.day: 1}}\n", 12, "may not appear in a measure", NULL},
        {"      m: {formula: n + 1}\n      n: {formula: m * 2}\n", 13, "depends on itself: m -> n -> m",
         NULL},
        {"      m: {formula: m}\n", 12, "depends on itself: m -> m", NULL},
        {"      m: {formula: 1 + 2}\n", 12, "names no measure", NULL},
        {"      m: {formula: n + 1}\n      n: {max: opened}\n", 12, "needs numbers", NULL},
        {"      late: {sum: dpd}\n      m: {formula: ltae / 2}\n", 13, "unknown measure", "\"late\""},
        {"      m: {formula: sum(dpd)}\n", 12, "unknown measure", "no functions"},
        {"      m: {formula: (n + 1}\n      n: {sum: dpd}\n", 12, "a closing bracket at its end", NULL},
        {"      m: {formula: n n}\n      n: {sum: dpd}\n", 12, "an operator at \"n\"", NULL},
        {"      m: {formula: n * / 2}\n      n: {sum: dpd}\n", 12, "a measure or a number at \"/ 2\"", NULL},
        {"      m: {formula: n * 1.2.3}\n      n: {sum: dpd}\n", 12, "is not a number", NULL},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE "    measures:\n", mistakes);
}

static void formulas_have_limits(G_GNUC_UNUSED void **state)
{
    const char *start = SAMPLE_CUBE "    measures:\n      m0: {count: rows}\n";
    g_autofree char *deep = repeated("      m: {formula: ", "(", 100000, "m0}\n");
    g_autofree char *wide = repeated("      m: {formula: m0", " + m0", 100000, "}\n");
    assert_mistake(start, (Mistake){deep, 13, "nested more than 32 deep", NULL});
    assert_mistake(start, (Mistake){wide, 13, "more than 1000 parts", NULL});

    g_autoptr(GString) doubling = g_string_new(NULL);
    g_autoptr(GString) chain = g_string_new(NULL);
    for (int i = 1; i < 60; i++) {
        g_string_append_printf(doubling, "      m%d: {formula: m%d + m%d}\n", i, i - 1, i - 1);
        g_string_append_printf(chain, "      m%d: {formula: m%d}\n", i, i - 1);
    }
    /* Written out, m1 has 3 parts, m2 9, m3 21, and m9 is the first past the limit, with 1,533. */
    assert_mistake(start, (Mistake){doubling->str, 12 + 9, "written out", NULL});
    assert_mistake(start, (Mistake){chain->str, 12 + 33, "more than 32 deep", NULL});
}

static void a_role_that_could_show_too_much_is_refused(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"roles: {r: {book: }}", 11, "does not say what it shows", "{}"},
        {"roles:\n  r:\n    book:\n      where:\n", 14, "\"where\" has no value", "indentation"},
        {"roles: {r: {book: {hide: }}}", 11, "\"hide\" has no value", NULL},
        {"roles: {r: {book: {wher: {dpd: 0}}}}", 11, "unknown key \"wher\"", "where"},
        {"roles: {r: {where: {dpd: 0}}}", 11, "unknown cube \"where\"", "name the cube first"},
        {"roles: {r: {book: {where: {dpd: {}}}}}", 11, "would allow every row", NULL},
        {"roles: {r: {book: {where: {dpd: {user: [a, b]}}}}}", 11, "the name of one attribute", NULL},
        {"roles: {r: {book: {where: {dpd: {starts: {user: a}}}}}}", 11, "test only text", NULL},
        {"roles: {r: {book: {detail: {as_of: 2026-12-30}}}}", 11, "may not appear in a role", NULL},
        {"roles: {r: {book: {hide: [as_of.month]}}}", 11, "cannot be hidden", NULL},
        {"roles: {r: {book: {hide: [balanse]}}}", 11, "unknown field", "balance"},
        {"roles: {r: {book: {export: no}}}", 11, "no", NULL},
        {"roles: {Admin: {}}", 11, "built in", NULL},
        {"    identifying: [dpd]", 11, "no column of the key", NULL},
        {"    loans: {borrower: client}", 11, "unknown field \"client\"", NULL},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE, mistakes);
}

#define LOANS                                                                                                \
    "    bands: {bucket: {of: dpd, from: [1]}}\n    loans: {borrower: region, dpd: dpd, bucket: bucket}\n"

static void loans_and_follow_are_checked(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"    loans: {dpds: dpd}", 11, "unknown key \"dpds\"", "\"dpd\""},
        {"    loans: {closed: {state: gone}}", 11, "unknown field \"state\"", NULL},
        {"roles: {r: {book: {follow: [borrower]}}}", 11, "needs a valid `loans:` that names `borrower`",
         NULL},
        {"    loans: {borrower: region, dpd: rate}\nroles: {r: {book: {follow: borrower}}}", 12,
         "needs a valid `loans:`", NULL},
        {"roles: {r: {book: {follow: [contracts]}}}", 11, "contracts", "contract"},
        {"roles: {r: {book: {follow: }}}", 11, "\"follow\" has no value", NULL},
        {"  sales: {kind: events, date: day, columns: {day: date}}\nroles: {r: {sales: {follow: contract}}}",
         12, "needs a cube of snapshots", NULL},
        {LOANS "roles: {r: {book: {where: {any: [{borrower_bucket: null}]}}}}", 13,
         "`where` cannot test \"borrower_bucket\"", "`detail`"},
        {LOANS "    measures: {m: {distinct: borrower_bucket}}", 13, "borrower_bucket", NULL},
        {LOANS "    measures: {m: {count: rows, where: {borrower_bucket: null}}}", 13, "borrower_bucket",
         NULL},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE, mistakes);
}

static void a_misfit_under_loans_stops_only_the_reports(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"dpd: rate", "\"dpd\" must be an integer column"},
        {"balance: rate", "\"balance\" must be a decimal or integer column"},
        {"dpd: dpd, bucket: region", "\"bucket\" must be a band of `dpd`"},
        {"opened: opened.month", "\"opened\" must be a column of dates"},
        {"borrower: opened.year", "\"borrower\" must be a column"},
        {"manager: region, issued_by: dpd", "\"issued_by\" must be a column of the same type"},
        {"ever_late: region", "\"ever_late\" must be an integer or boolean column"},
        {"closed: region", "\"closed\" must be a boolean column, or a condition"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *section = g_strdup_printf("    loans: {%s}", cases[i][0]);
        g_autoptr(Model) model = sample_model(section);
        const Loans *loans = ((const CubeModel *)model->cubes->pdata[0])->loans;
        assert_refused(loans->fault, DAYBOOK_ERROR_MODEL, cases[i][1], NULL);
        assert_contains(loans->fault->message, "line 11");
        assert_null(loans->fields[LOAN_DPD]);
    }
}

static void sources_and_calendars_of_feeds_are_checked(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"    feeds: {f: {source: dhw, table: t}}\nsources: {dwh: 'sqlite:a'}", 11, "unknown source", "dwh"},
        {"    feeds: {f: {source: dwh}}\nsources: {dwh: 'sqlite:a'}", 11, "either \"table\" or \"sql\"",
         NULL},
        {"    feeds: {f: {source: dwh, files: a.csv}}", 11, "has both", NULL},
        {"    lookups: {l: {table: fx}}", 11, "needs a \"source\"", NULL},
        {"    feeds: {f: {files: a.csv, ready: SELECT 1}}", 11, "needs a source", "ready: {source"},
        {"    feeds: {f: {files: a.csv, days: [mon-fri]}}", 11, "not a day of the week", "[mon, tue"},
        {"    feeds: {f: {files: a.csv, days: []}}", 11, "is empty", NULL},
        {"    feeds: {f: {files: a.csv, holidays: [2026-02-30]}}", 11, "not a date", "YYYY-MM-DD"},
        {"    feeds: {f: {files: a.csv, from: 2026-02-02, until: 2026-02-01}}", 11, "is before", NULL},
        {"    start: yesterday", 11, "not a date", NULL},
        {"    look_back: 0 days", 11, "takes 1 to 3660 days", NULL},
        {"    look_back: 1 month", 11, "takes 1 to 3660 days", "weeks"},
        {"    flows: [region]", 11, "cannot be a flow", NULL},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE, mistakes);
}

static void keep_is_checked(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"    keep: {history: a}", 11, "needs \"daily\"", "3 months"},
        {"    keep: {daily: 3 months}", 11, "needs \"history\"", "s3://"},
        {"    keep: {daily: 3, history: a}", 11, "\"3\" is not an age", "forever"},
        {"    keep: {daily: 0 days, history: a}", 11, "not an age", NULL},
        {"    keep: {daily: 1 day, purge_after: forever}", 11, "not an age", "never"},
        {"    keep:\n      daily: 2 years\n      monthly: 700 days", 13, "shorter than \"daily\" (2 years)",
         NULL},
        {"    keep: {daily: 1 day, yearly: 9 years}", 11, "\"monthly\" (by default forever)", NULL},
        {"    keep: {daily: forever, purge_after: 9 years}", 11, "shorter than \"daily\"", NULL},
        {"    keep: {daily: 1 day, restore_for: 1 month}", 11, "days or weeks", NULL},
        {"    keep: {daily: 1 day, period_days: []}", 11, "is empty", "[first]"},
        {"    keep: {daily: 1 day, period_days: [end]}", 11, "unknown period_days", "[last]"},
        {"    keep: {daily: 1 day, summary_by: [regoin]}", 11, "unknown field", "region"},
        {"    keep: {daily: 1 day, summary_by: [as_of.day]}", 11, "the cube's date", NULL},
        {"    keep: {daily: 1 day, summary_by: [kind, kind]}", 11, "twice", NULL},
        {"    bands: {b: {of: dpd, from: [0, 1]}}\n"
         "    loans: {borrower: region, balance: balance, dpd: dpd, bucket: b}\n"
         "    keep: {daily: 1 day, summary_by: [borrower_bucket]}",
         13, "a summary cannot hold", NULL},
        {"    keep: {daily: 1 day, history: .daybook/mart/old}", 11, "would lie in", NULL},
        {"    keep: {daily: 1 day, history: a/../.daybook/staging}", 11, "would lie in", NULL},
        {"    keep: {daily: 1 day, history: 'gs://b'}", 11, "a folder's path or s3://", "endpoint"},
        {"    keep: {daily: 1 day, history: 's3://b/../c'}", 11, "not of the form", NULL},
        {"    keep: {daily: 1 day, history: 's3://b//c'}", 11, "not of the form", NULL},
        {"    keep: {daily: 1 day, history: {region: r}}", 11, "needs \"url\"", NULL},
        {"    keep: {daily: 1 day, history: {url: 's3://b', cache: 20}}", 11, "takes a size", "20 GB"},
        {"    keep: {daily: 1 day, history: {url: 's3://b', access_key: k}}", 11, "or neither", NULL},
        {"  sales: {kind: events, date: d, columns: {d: date}, keep: {daily: 1 day, period_days: last}}", 11,
         "is for snapshots", NULL},
        {"trino: {catalog: hive}", 11, "needs \"url\"", NULL},
        {"trino: {url: 'host:8080'}", 11, "takes a URL", "https://"},
        {"trino: {url: 'https://h', password: a, token: b}", 11, "not both", NULL},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE, mistakes);
}

static void a_misplaced_secret_is_not_repeated(G_GNUC_UNUSED void **state)
{
    const char *cases[] = {
        "    keep: {daily: 1 day, history: 's3://key:hunter2@b'}",
        "    keep: {daily: 1 day, history: 'https://key:hunter2@b'}",
        "    keep: {daily: 1 day, history: {url: 's3://b', endpoint: 'https://key:hunter2@h'}}",
        "    keep: {daily: 1 day, history: {url: 's3://b', secret_key: a,hunter2}}",
        "    keep: {daily: 1 day, history: {url: 's3://b', secret_key:hunter2}}",
        "trino: {url: 'https://me:hunter2@h'}",
        "trino: {url: 'https://h', password: a,hunter2}",
        "sources: {core: {url: postgres://me:a,hunter2@h/db}}",
        "sources: {core: postgres://me:a,hunter2@h/db}",
        "alerts: {webhook:https://h/hunter2}",
        "sign_in: {ldap: {password:hunter2}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *yaml = g_strconcat(SAMPLE_CUBE, cases[i], NULL);
        assert_null(model_parse("/models/bank", yaml, &error));
        assert_null(strstr(error->message, "hunter2"));
    }
}

static void former_names_leave_no_doubt(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"      a: {type: text, was: x}\n      b: {type: text, was: [y, X]}", 8,
         "already a former name of \"a\"", NULL},
        {"      a: {type: text, was: A}", 7, "own name", NULL},
        {"      a: {type: text, was: b}\n      b: {type: text, was: a}", 7, "itself renamed", NULL},
        {"    derived: {a: {type: text, sql: '1', was: b}}", 7, "unknown key \"was\"", NULL},
    };
    ASSERT_MISTAKES("cubes:\n  sales:\n    kind: events\n    date: d\n    columns:\n      d: date\n",
                    mistakes);
}

static void per_is_for_amounts_and_names_a_column(G_GNUC_UNUSED void **state)
{
    const Mistake mistakes[] = {
        {"    measures: {m: {count: rows, per: kind}}", 11, "is for amounts", NULL},
        {"    measures: {m: {sum: balance}, n: {formula: m * 2, per: kind}}", 11, "a formula takes no", NULL},
        {"    measures: {m: {sum: balance, per: balance}}", 11, "needs a column of text or integers", NULL},
    };
    ASSERT_MISTAKES(SAMPLE_CUBE, mistakes);
}

static void what_is_not_built_is_refused_not_ignored(G_GNUC_UNUSED void **state)
{
    const char *cases[] = {
        "    measures: {m: {count: rows, where: {dpd@-1m: 0}}}",
        "    measures: {m: {count: rows}, n: {formula: m - m@-1m}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_mistake(SAMPLE_CUBE, (Mistake){cases[i], 11, "not supported in this version", NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_yaml_is_placed),
        cmocka_unit_test(a_role_that_could_show_too_much_is_refused),
        cmocka_unit_test(deep_or_swollen_yaml_is_refused),
        cmocka_unit_test(a_cube_needs_its_kind_date_and_key),
        cmocka_unit_test(a_column_needs_a_name_and_a_type),
        cmocka_unit_test(bands_and_hierarchies_are_checked),
        cmocka_unit_test(feeds_and_lookups_are_checked),
        cmocka_unit_test(sources_and_calendars_of_feeds_are_checked),
        cmocka_unit_test(measures_are_checked),
        cmocka_unit_test(formulas_have_limits),
        cmocka_unit_test(loans_and_follow_are_checked),
        cmocka_unit_test(a_misfit_under_loans_stops_only_the_reports),
        cmocka_unit_test(keep_is_checked),
        cmocka_unit_test(a_misplaced_secret_is_not_repeated),
        cmocka_unit_test(former_names_leave_no_doubt),
        cmocka_unit_test(per_is_for_amounts_and_names_a_column),
        cmocka_unit_test(what_is_not_built_is_refused_not_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
