/* The expected instants follow from the tz database's rules for each zone. */
#include "model/timetable.h"
#include "sample_model.h"
#include "schedule/duty.h"

#include <string.h>

#define HOUR INT64_C(3600)
#define DAY (24 * HOUR)

static int64_t at(const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    return g_date_time_to_unix(time);
}

static Model *model_with(const char *zone, const char *schedule)
{
    g_autofree char *sections = g_strdup_printf("    schedule: %s\ntimezone: %s\n", schedule, zone);
    return sample_model(sections);
}

static const Schedule *schedule_of(const Model *model)
{
    return &((const CubeModel *)model->cubes->pdata[0])->schedule;
}

static void a_skipped_time_runs_at_the_change_and_a_repeated_one_once(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *zone, *time, *runs[3];
    } cases[] = {
        {"Europe/Berlin",
         "'02:30'",
         {"2027-03-27T02:30:00+01", "2027-03-28T03:00:00+02", "2027-03-29T02:30:00+02"}},
        {"Europe/Berlin",
         "'02:30'",
         {"2027-10-30T02:30:00+02", "2027-10-31T02:30:00+02", "2027-11-01T02:30:00+01"}},
        {"Europe/Berlin",
         "'03:00'",
         {"2027-10-30T03:00:00+02", "2027-10-31T03:00:00+01", "2027-11-01T03:00:00+01"}},
        {"America/Sao_Paulo",
         "'00:00'",
         {"2018-11-03T00:00:00-03", "2018-11-04T01:00:00-02", "2018-11-05T00:00:00-02"}},
        {"America/Sao_Paulo",
         "'23:30'",
         {"2019-02-15T23:30:00-02", "2019-02-16T23:30:00-02", "2019-02-17T23:30:00-03"}},
        {"America/Sao_Paulo",
         "'00:00'",
         {"2019-02-16T00:00:00-02", "2019-02-17T00:00:00-03", "2019-02-18T00:00:00-03"}},
        {"Australia/Lord_Howe",
         "'02:15'",
         {"2027-10-02T02:15:00+10:30", "2027-10-03T02:30:00+11", "2027-10-04T02:15:00+11"}},
        {"Australia/Lord_Howe",
         "'01:45'",
         {"2027-04-03T01:45:00+11", "2027-04-04T01:45:00+11", "2027-04-05T01:45:00+10:30"}},
        {"Europe/Berlin",
         "['02:40', '2:10']",
         {"2027-03-27T02:40:00+01", "2027-03-28T03:00:00+02", "2027-03-29T02:10:00+02"}},
        {"Europe/Berlin",
         "'03:00:05'",
         {"2045-03-25T03:00:05+01", "2045-03-26T03:00:05+02", "2045-03-27T03:00:05+02"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Model) model = model_with(cases[i].zone, cases[i].time);
        for (size_t run = 1; run < 3; run++) {
            int64_t before = at(cases[i].runs[run - 1]), time = at(cases[i].runs[run]);
            assert_string_equal(instant_text(timetable_next(schedule_of(model), before)).text,
                                instant_text(time).text);
            assert_int_equal(timetable_latest(schedule_of(model), time), time);
            assert_int_equal(timetable_latest(schedule_of(model), time - 1), before);
        }
    }
}

/* Takes the turn that is due, if there is one. */
static bool take_turn(Duty *duty, const Schedule *schedule, int64_t now)
{
    Turn turn = duty_next(duty, schedule, now);
    if (turn.time <= now)
        *duty = duty_after(*duty, schedule, turn, false, false, now);
    return turn.time <= now;
}

static void each_day_of_a_year_has_one_run(G_GNUC_UNUSED void **state)
{
    const char *zones[] = {"Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "America/Havana"};
    const char *times[] = {"'00:00'", "'00:30'", "'01:45'", "'02:15'", "'03:00'", "'23:30'"};
    for (size_t i = 0; i < G_N_ELEMENTS(zones) * G_N_ELEMENTS(times); i++) {
        g_autoptr(Model) model = model_with(zones[i / G_N_ELEMENTS(times)], times[i % G_N_ELEMENTS(times)]);
        int64_t start = at("2018-01-01T00:00:00Z");
        Duty duty = {.served = start};
        Date expected = NO_DATE;
        int runs = 0;
        for (int64_t now = start + HOUR / 4; now <= start + 365 * DAY; now += HOUR / 4) {
            if (!take_turn(&duty, schedule_of(model), now))
                continue;
            Date day = zone_date(model->zone, now);
            assert_true(runs++ == 0 || day == expected);
            expected = day + 1;
        }
        assert_int_equal(runs, 365);
    }
}

static void downtime_and_a_clock_that_is_set_cost_no_run_and_repeat_none(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = model_with("UTC", "'03:00'");
    const struct {
        const char *now;
        bool runs;
    } steps[] = {
        {"2027-01-01T12:00:00Z", true},  {"2027-01-02T02:59:59Z", false}, {"2027-01-09T14:00:00Z", true},
        {"2027-01-09T14:00:01Z", false}, {"2027-01-09T01:00:00Z", false}, {"2027-01-09T03:00:00Z", false},
        {"2027-01-10T03:00:00Z", true},  {"2031-01-10T05:00:00Z", true},  {"2027-01-10T05:10:00Z", true},
        {"2027-01-10T05:11:00Z", false}, {"2027-01-11T03:00:00Z", true},
    };
    Duty duty = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (take_turn(&duty, schedule_of(model), at(steps[i].now)) != steps[i].runs)
            fail_msg("at %s", steps[i].now);
}

static void failures_back_off_and_then_give_way_to_polls(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = model_with("UTC", "'03:00'");
    const Turn expected[] = {
        {TURN_SCHEDULED, at("2027-01-01T03:00:00Z")}, {TURN_RETRY, at("2027-01-01T03:02:00Z")},
        {TURN_RETRY, at("2027-01-01T03:06:00Z")},     {TURN_RETRY, at("2027-01-01T03:14:00Z")},
        {TURN_POLL, at("2027-01-01T03:19:00Z")},      {TURN_POLL, at("2027-01-01T03:29:00Z")}};
    Duty duty = {0};
    int64_t now = expected[0].time;
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        Turn turn = duty_next(&duty, schedule_of(model), now);
        assert_int_equal(turn.kind, expected[i].kind);
        assert_int_equal(turn.time, expected[i].time);
        now = turn.time;
        duty = duty_after(duty, schedule_of(model), turn, true, true, now);
    }
    assert_int_equal(duty_next(&duty, schedule_of(model), now - 600).time, now - 600);
    assert_int_equal(duty_next(&duty, schedule_of(model), now + DAY).kind, TURN_SCHEDULED);
    assert_int_equal(back_off(120, 100), HOUR);
}

static void a_date_is_overdue_some_time_after_the_next_days_first_run(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = model_with("Asia/Tokyo", "{at: ['13:00', '03:00'], overdue_after: 5 hours}");
    int64_t deadline = at("2027-01-10T08:00:00+09");
    assert_string_equal(date_text(timetable_last_overdue(schedule_of(model), deadline - 1)).text,
                        "2027-01-08");
    assert_string_equal(date_text(timetable_last_overdue(schedule_of(model), deadline)).text, "2027-01-09");
}

static void mistakes_name_their_line(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        {"timezone: Mars/Olympus", "unknown time zone"},
        {"timezone: UTC+3", "unknown time zone"},
        {"    timezone: Berlin", "unknown time zone"},
        {"timezone: Europe", "unknown time zone"},
        {"    schedule: '24:00'", "not a time of day"},
        {"    schedule: {retries: -1}", "from 0 to 100"},
        {"    schedule: {poll: 5}", "length of time"},
        {"alerts: {webhook: 'ftp://s3cret'}", "must start with"},
        {"alerts: {timeout: 1 second}", "needs a webhook"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *yaml = g_strconcat(SAMPLE_CUBE, cases[i][0], NULL);
        g_autoptr(GError) error = NULL;
        assert_null(model_parse("/", yaml, &error));
        assert_contains(error->message, "line 11");
        assert_contains(error->message, cases[i][1]);
        assert_null(strstr(error->message, "s3cret"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_skipped_time_runs_at_the_change_and_a_repeated_one_once),
        cmocka_unit_test(each_day_of_a_year_has_one_run),
        cmocka_unit_test(downtime_and_a_clock_that_is_set_cost_no_run_and_repeat_none),
        cmocka_unit_test(failures_back_off_and_then_give_way_to_polls),
        cmocka_unit_test(a_date_is_overdue_some_time_after_the_next_days_first_run),
        cmocka_unit_test(mistakes_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
