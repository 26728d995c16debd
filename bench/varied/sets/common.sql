-- What the generators share. Each value is a function of a row's number `i` and a column's number `k`, below 1,024, so
-- the data does not depend on threads. The variable `items` holds the number of rows to make.

SET VARIABLE seed = 1;
CREATE TEMP MACRO bits(i, k) AS hash((getvariable('seed')::BIGINT << 48) + i::BIGINT * 1024 + k);
CREATE TEMP MACRO chance(i, k) AS (bits(i, k) >> 11)::DOUBLE / 9007199254740992;

-- Whole numbers below `n`: evenly spread, and by Zipf's law.
CREATE TEMP MACRO uniform(i, k, n) AS floor(chance(i, k) * n)::INTEGER;
CREATE TEMP MACRO zipf(i, k, n) AS floor(pow(n + 1, chance(i, k)))::INTEGER - 1;
CREATE TEMP MACRO any_of(i, k, choices) AS choices[1 + uniform(i, k, len(choices))];
CREATE TEMP MACRO mostly_first_of(i, k, choices) AS choices[1 + zipf(i, k, len(choices))];

CREATE TEMP MACRO token(i, k) AS lower(lpad(hex(bits(i, k)), 16, '0'));
CREATE TEMP MACRO iso(moment) AS strftime(moment, '%Y-%m-%dT%H:%M:%SZ');
CREATE TEMP MACRO without_nulls(item) AS json_merge_patch('{}', to_json(item));

-- The common words are real, with a few beyond ASCII, and 8,000 rarer ones are made of syllables.
SET VARIABLE syllables = string_split('ba ce di fo gu han jel kim lor mun na pe qui ro su tar vel win yo zu', ' ');
SET VARIABLE words = string_split(
    'the and to of a in for is on with new this you that best from today good time more day people how love world ' ||
    'home free news game music city video photo work night great review price online weather coffee book travel ' ||
    'sale recipe school garden market winter summer special request express package deposit pending Google London ' ||
    'Python Monday NASA café über mañana погода 東京 🙂 football election science bicycle camera festival', ' ') ||
    [getvariable('syllables')[1 + n % 20] || getvariable('syllables')[1 + n // 20 % 20] ||
     getvariable('syllables')[1 + n // 400] FOR n IN range(8000)];
CREATE TEMP MACRO word(i, k) AS getvariable('words')[1 + zipf(i, k, 8000)];

-- It uses the column numbers from `k` to `k + length`.
CREATE TEMP MACRO sentence(i, k, length) AS array_to_string([word(i, k + n) FOR n IN range(length)], ' ');
