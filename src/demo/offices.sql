-- The bank's regions, branches and managers. Their number follows the variable `contracts`.

-- A number from 0 up to 1 that depends on nothing but its arguments, so that every run makes the same bank.
CREATE MACRO draw(id, salt) AS (hash(xor(hash(id), hash(salt))) >> 24) / 1099511627776.0;
CREATE MACRO pick(words, n) AS words[n % len(words) + 1];

-- Largest first. `risk` multiplies the chance of falling behind.
CREATE TABLE region AS
FROM (VALUES (0, 'Capital', 0.6), (1, 'Midlands', 1.0), (2, 'South Coast', 0.8), (3, 'Steel Valley', 1.3),
             (4, 'Eastern Plains', 1.6), (5, 'Lakeland', 0.45), (6, 'West Country', 0.9), (7, 'North Coast', 1.2),
             (8, 'Riverlands', 1.0), (9, 'Highlands', 0.7), (10, 'Borders', 2.3), (11, 'Islands', 1.5))
     AS regions(region_id, region, risk);

SET VARIABLE branches = least(1200, greatest(48, getvariable('contracts') // 500));
SET VARIABLE managers = getvariable('branches')
                        * least(10, greatest(4, getvariable('contracts') // getvariable('branches') // 200));

-- 40 beginnings and 31 endings have no common factor, so the first 1,240 towns all differ.
CREATE TABLE branch AS
SELECT range AS branch_id,
       printf('%04d', range + 1) AS branch_code,
       pick(['Ash', 'Black', 'Cold', 'Dun', 'Elm', 'Fair', 'Glen', 'Hazel', 'Iron', 'Kings', 'Lang', 'Mill', 'New',
             'Oak', 'Pen', 'Queens', 'Red', 'Stan', 'Thorn', 'Upper', 'White', 'Alder', 'Bram', 'Clay', 'Deer', 'East',
             'Fox', 'Green', 'High', 'Ivy', 'Kirk', 'Lark', 'Maple', 'Nor', 'Otter', 'Pine', 'Raven', 'Salt', 'Tan',
             'Winter'], range * 7)
       || pick(['ford', 'bury', 'field', 'ton', 'bridge', 'wood', 'mouth', 'haven', 'dale', 'wick', 'port', 'gate',
                'brook', 'chester', 'ham', 'ley', 'stead', 'worth', 'combe', 'croft', 'mere', 'hurst', 'borough',
                'cliff', 'holm', 'marsh', 'minster', 'pool', 'side', 'stow', 'well'], range) AS branch,
       region, risk
FROM range(getvariable('branches'))
JOIN region ON region_id = floor(12 * pow((range + .5) / getvariable('branches'), 1.3));

-- Likewise 53 given names and 59 surnames make 3,127 people. Further ones get a middle initial.
CREATE TABLE manager AS
SELECT range AS manager_id, branch_code, region,
       pick(['Anna', 'Ben', 'Carla', 'David', 'Elena', 'Farid', 'Grace', 'Hugo', 'Irina', 'James', 'Keiko', 'Liam',
             'Maria', 'Noah', 'Olga', 'Pavel', 'Rosa', 'Samuel', 'Tara', 'Umar', 'Vera', 'William', 'Yara', 'Zoë',
             'Amir', 'Bianca', 'Chen', 'Dana', 'Emil', 'Fatima', 'George', 'Hannah', 'Ivan', 'Julia', 'Karim', 'Laura',
             'Marco', 'Nadia', 'Oscar', 'Priya', 'Rafael', 'Sofia', 'Tomás', 'Una', 'Victor', 'Wendy', 'Yusuf', 'Alice',
             'Boris', 'Clara', 'Diego', 'Eva', 'Felix'], range)
       || CASE WHEN range >= 3127 THEN ' ' || chr(64 + range::INT // 3127) || '. ' ELSE ' ' END
       || pick(['Adams', 'Baker', 'Costa', 'Dubois', 'Evans', 'Fischer', 'García', 'Hansen', 'Ito', 'Jensen', 'Khan',
                'Larsen', 'Moreau', 'Novak', 'O''Brien', 'Patel', 'Quinn', 'Rossi', 'Silva', 'Tanaka', 'Ueda', 'Varga',
                'Walsh', 'Young', 'Zhang', 'Ahmed', 'Berg', 'Clarke', 'Diaz', 'Eriksen', 'Ford', 'Green', 'Horvat',
                'Ivanov', 'Jones', 'Kim', 'Lopez', 'Müller', 'Nguyen', 'Okafor', 'Petrov', 'Reyes', 'Schmidt', 'Turner',
                'Vogel', 'Weber', 'Yilmaz', 'Abbott', 'Brooks', 'Cohen', 'Doyle', 'Ellis', 'Foster', 'Gupta', 'Hughes',
                'Kowalski', 'Lind', 'Mensah', 'Nash'], range * 17) AS manager,
       -- A few managers lend carelessly.
       risk * (.6 + 2 * pow(draw(range, 'care'), 4)) AS risk
FROM range(getvariable('managers'))
JOIN branch ON branch_id = range * getvariable('branches') // getvariable('managers');
