#include "loans/lines.h"

Lines lines_start(LoanReport *report, const char *name, const TableColumn *columns, size_t n, Budget *budget)
{
    Lines lines = {loan_report_add_table(report, name)->table, budget, n, 0};
    for (size_t i = 0; i < n; i++) {
        if (columns[i].name)
            table_add_column(lines.table, columns[i].name, columns[i].type, columns[i].format);
        else
            lines.omitted |= UINT64_C(1) << i;
    }
    return lines;
}

void lines_add(const Lines *lines, const Value *values)
{
    Table *table = lines->table;
    if (!budget_charge(lines->budget, table->columns->len * sizeof(Value)))
        return;
    Value *cell = table_add_rows(table, 1);
    const TableColumn *column = (const TableColumn *)table->columns->data;
    for (size_t i = 0; i < lines->width; i++)
        if (!(lines->omitted >> i & 1))
            *cell++ = table_keep_within(table, (column++)->type, values[i], lines->budget);
}
