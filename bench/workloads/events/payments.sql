-- Two years of card payments, written in DuckDB's SQL. Set one variable first:  SET VARIABLE rows = 100000000;
-- `months` lists the files, and `FROM month_of_payments(first_day, first_id, size)` is one of them, in no order.

CREATE MACRO draw(id, salt) AS (hash(xor(hash(id), hash(salt))) >> 24) / 1099511627776.0;

-- Zipf's law over 0 to n - 1, flattened at the head by `shift`. The ranks are then scattered, so that a
-- member's name says nothing of its size.
CREATE MACRO zipf(u, n, shift) AS (floor(shift * pow(1 + n / shift, u) - shift)::BIGINT * 7919 + 13) % n;

-- Business grows by 2% a month, and December is a quarter busier.
CREATE TABLE months AS
WITH weighed AS (
    SELECT (DATE '2025-01-01' + to_months(range::INT))::DATE AS first_day,
           pow(1.02, range) * CASE WHEN range % 12 = 11 THEN 1.25 ELSE 1 END AS weight
    FROM range(24)
), ended AS (
    SELECT first_day, round(getvariable('rows') * sum(weight) OVER (ORDER BY first_day) / sum(weight) OVER ())::BIGINT AS end_id
    FROM weighed
)
SELECT first_day, lag(end_id, 1, 0) OVER (ORDER BY first_day) AS first_id, end_id - first_id AS size FROM ended;

CREATE MACRO month_of_payments(first_day, first_id, size) AS TABLE
WITH drawn AS (
    SELECT range AS id,
           floor(getvariable('rows') / 30 * pow(draw(range, 'customer'), 2))::BIGINT AS buyer,
           zipf(draw(range, 'merchant'), 100000, 3) AS seller,
           draw(range, 'channel') AS c,
           draw(range, 'status') AS s,
           draw(range, 'sign') AS sign
    FROM range(first_id, first_id + size)
), priced AS (
    -- Log-logistic about each merchant's own price level: mostly tens, with a tail into the tens of thousands.
    SELECT *, least(99999, .5 + 8 * exp(2 * draw(seller, 'level')) * pow(1 / (1.000001 - draw(id, 'price')) - .999, .6)) AS price
    FROM drawn
)
SELECT first_day + floor(draw(id, 'day') * day(last_day(first_day)))::INT AS paid_on,
       1000000000 + id AS payment_id,
       CASE WHEN draw(id, 'guest') >= .02 THEN 'C' || (10000000 + buyer * 7919 % 89999999) END AS customer,
       'M' || (100000 + seller) AS merchant,
       -- A merchant has a usual category and country, but also sells outside them: neither is a level above it.
       CASE WHEN draw(id, 'uncoded') >= .03
            THEN 'MCC ' || (5000 + zipf(CASE WHEN draw(id, 'sideline') < .3 THEN draw(id, 'category') ELSE draw(seller, 'category') END, 300, 2))
       END AS category,
       CASE WHEN draw(id, 'nowhere') >= .06
            THEN 'Country ' || (100 + zipf(pow(CASE WHEN draw(id, 'abroad') < .25 THEN draw(id, 'country') ELSE draw(seller, 'country') END, 2), 150, 1))
       END AS country,
       CASE WHEN c < .46 THEN 'contactless' WHEN c < .76 THEN 'online' WHEN c < .91 THEN 'chip'
            WHEN c < .975 THEN 'wallet' WHEN c < .99 THEN 'phone' END AS channel,
       CASE WHEN s < .02 + .12 * pow(draw(seller, 'declines'), 3) THEN 'declined' WHEN s < .985 THEN 'settled'
            WHEN s < .998 THEN 'reversed' ELSE 'disputed' END AS status,
       (CASE WHEN sign < .04 THEN -price WHEN sign < .99 THEN price END)::DECIMAL(18, 2) AS amount,
       (CASE WHEN draw(id, 'free') >= .3 THEN amount::DOUBLE * (.003 + .025 * draw(seller, 'rate')) END)::DECIMAL(18, 2) AS fee,
       CASE WHEN draw(id, 'unscored') >= .15 THEN floor(1000 * pow(draw(id, 'risk'), 4))::INT END AS risk
FROM priced;
