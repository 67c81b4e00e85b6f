-- table: months
FROM rates ORDER BY "to", opening;
