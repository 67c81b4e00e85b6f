-- The same table `payments` as a careful ClickHouse user would lay it out.
-- Run the INSERT once for each file. Query with join_use_nulls = 1 and the query caches off.

CREATE TABLE payments (
    paid_on Date, payment_id UInt64, customer Nullable(String), merchant LowCardinality(String),
    category LowCardinality(Nullable(String)), country LowCardinality(Nullable(String)),
    channel LowCardinality(Nullable(String)), status LowCardinality(String),
    amount Nullable(Decimal(18, 2)), fee Nullable(Decimal(18, 2)), risk Nullable(Int16),
    ticket Nullable(Enum8('Refund', 'Under 10', '10-50', '50-200', '200-1000', '1000+')),
    INDEX by_customer customer TYPE bloom_filter GRANULARITY 1
) ENGINE = MergeTree PARTITION BY toYYYYMM(paid_on) ORDER BY (paid_on, category, merchant)
SETTINGS allow_nullable_key = 1;

INSERT INTO payments
SELECT *, multiIf(amount < 0, 1, amount < 10, 2, amount < 50, 3, amount < 200, 4, amount < 1000, 5, amount >= 1000, 6, NULL)
FROM file({file:String}, Parquet);
