-- Every contract, and the two feeds that the bank's systems would export on any day.
-- Variables: `contracts`, the size of the book; `anchor`, the last date of the first run; `through`, the last
-- date wanted now. A contract does not depend on `through`, so later days continue the earlier ones.

-- The bank is 14 years old at the anchor, and opens more contracts each year.
SET VARIABLE founded = getvariable('anchor') - 5114;
SET VARIABLE opened_by_anchor = getvariable('contracts') * 2.2;

CREATE TABLE product AS
FROM (VALUES ('loan', 'Consumer', .00, .30, 12, 72, 2000, .14, 1.2), ('loan', 'Point of sale', .30, .52, 6, 24, 300, .19, 1.4),
             ('loan', 'Car', .52, .63, 36, 84, 8000, .08, .8), ('loan', 'Mortgage', .63, .66, 120, 240, 45000, .04, .4),
             ('card', 'Classic card', .66, .91, 36, 96, 800, .23, 1.3), ('card', 'Gold card', .91, 1, 36, 96, 4000, .18, .7))
     AS products(kind, product, share_from, share_to, shortest, longest, smallest, base_rate, risk);

CREATE TABLE contract AS
WITH drawn AS (
    SELECT range AS id, draw(range, 'product') AS share,
           getvariable('founded') + ceil(5114 * sqrt((range + 1) / getvariable('opened_by_anchor')))::INT AS opened,
           floor(draw(range, 'borrower') ^ .4 * (range + 1) * .7)::INT AS borrower
    FROM range(ceil(getvariable('opened_by_anchor') * ((getvariable('through') - getvariable('founded')) / 5114) ^ 2)::BIGINT)
), sold AS (
    SELECT *,
           -- Loans and cards are numbered apart, so only (kind, contract_no) is a key.
           printf('%08d', row_number() OVER (PARTITION BY kind ORDER BY id)) AS contract_no,
           shortest + 6 * floor(draw(id, 'term') * ((longest - shortest) / 6 + 1))::INT AS term,
           -- One contract in twenty is sold away from the borrower's home.
           floor(getvariable('managers') * CASE WHEN draw(id, 'away') < .05 THEN draw(id, 'office')
                                                ELSE draw(borrower, 'home') END ^ 1.1)::INT AS manager_id
    FROM drawn JOIN product ON share >= share_from AND share < share_to
), fated AS (
    SELECT id, kind, product, contract_no, opened, term, branch_code, manager,
           printf('C%08d', borrower) AS borrower,
           (opened + to_months(term))::DATE AS closes,
           round(smallest * exp(2 * draw(id, 'size')), -1)::INT AS amount,
           base_rate * (.8 + .4 * draw(id, 'rate')) AS rate,
           (1 + floor(40 * draw(id, 'spends') ^ 2))::INT AS spends_every,
           -- A short slip, which habitually late payers repeat.
           CASE WHEN draw(id, 'slips') < .25 * sqrt(sold.risk * manager.risk)
                THEN 30 * (2 + floor(draw(id, 'cycle') * 10))::INT END AS slip_every,
           (1 + floor(44 * draw(id, 'slip') ^ 2))::INT AS slip_days,
           -- At most one long default, at this age in days. Those that reach 720 days are written off.
           CASE WHEN draw(id, 'defaults') < .17 * sold.risk * manager.risk
                THEN 30 * (1 + floor(draw(id, 'when') ^ 1.6 * term))::INT END AS own_default,
           least(720, 60 + floor(900 * draw(id, 'lasts') ^ 1.5))::INT AS default_days,
           -- A works closes in Steel Valley eight months before the anchor.
           CASE WHEN region = 'Steel Valley' AND draw(id, 'laid off') < .14
                THEN (getvariable('anchor') - opened - floor(240 * draw(id, 'last wage')))::INT END AS laid_off
    FROM sold JOIN manager USING (manager_id)
)
SELECT * EXCLUDE (own_default, laid_off), (closes - opened)::INT AS life,
       coalesce(own_default, CASE WHEN laid_off BETWEEN 30 AND closes - opened THEN laid_off END) AS default_at
FROM fated
WHERE closes + 720 > getvariable('anchor') - 900
ORDER BY kind, id;

-- `previous` is the date of the snapshot before, so that `granted` adds up over days and months alike.
CREATE MACRO book(day, previous) AS TABLE
WITH aged AS (
    SELECT *, (day - opened)::INT AS age FROM contract WHERE opened <= day
)
SELECT *,
       CASE WHEN age - default_at BETWEEN 1 AND default_days THEN age - default_at
            WHEN age > slip_every AND age % slip_every <= slip_days THEN age % slip_every
            ELSE 0 END AS dpd,
       coalesce(age > default_at, false) OR coalesce(age > slip_every, false) AS ever_overdue,
       CASE WHEN opened > previous THEN amount ELSE 0 END::DECIMAL(12, 2) AS granted
FROM aged
WHERE CASE WHEN default_days = 720 AND default_at IS NOT NULL THEN age <= default_at + 720
           ELSE age < life OR age - default_at BETWEEN 1 AND default_days END;

CREATE MACRO accrued(balance, rate, age, dpd) AS
    (balance * rate * CASE WHEN dpd > 0 THEN 30 + dpd ELSE age % 30 END / 365)::DECIMAL(12, 2);

CREATE MACRO loans(day, previous) AS TABLE
SELECT day AS as_of, contract_no AS loan_no, product, borrower, branch_code, manager, opened, closes AS matures,
       term AS term_months, amount::DECIMAL(12, 2) AS principal, granted,
       (amount * (1 - greatest(age - dpd - 1, 0) * term // life / term))::DECIMAL(12, 2) AS balance,
       CASE WHEN dpd > 0 THEN least(balance, amount * (dpd // 30 + 1) / term) ELSE 0 END::DECIMAL(12, 2) AS overdue,
       accrued(balance, rate, age, dpd) AS interest, dpd, ever_overdue
FROM book(day, previous) WHERE kind = 'loan';

-- A card's balance changes every so many days, and stands still while it is late.
CREATE MACRO cards(day, previous) AS TABLE
SELECT contract_no AS account, product AS card_type, borrower AS holder, branch_code, manager, opened AS issued,
       closes AS expires, amount::DECIMAL(12, 2) AS credit_limit, granted,
       (amount * (.02 + .98 * draw(id * 4096 + (age - dpd) // spends_every, 'spent') ^ 1.5))::DECIMAL(12, 2) AS balance,
       CASE WHEN dpd > 0 THEN balance * least(1, (dpd // 30 + 1) / 12) ELSE 0 END::DECIMAL(12, 2) AS past_due,
       accrued(balance, rate, age, dpd) AS interest, dpd AS days_late, ever_overdue
FROM book(day, previous) WHERE kind = 'card';
