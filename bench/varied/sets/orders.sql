-- Orders in order of date, from 2019 to 2025, each with its customer and one to seven lines.

CREATE TABLE items AS
WITH head AS (
    SELECT i, uniform(i, 1, getvariable('items') * 0.12) AS buyer,
           uniform(buyer, 2, 25) AS nation,
           DATE '2019-01-01' + (i * 2400 // getvariable('items'))::INTEGER AS day,
           [{part: uniform(i, 100 + n, 200000),
             quantity: 1 + uniform(i, 110 + n, 50),
             price: (100 + uniform(uniform(i, 100 + n, 200000), 3, 99900)) / 100,
             discount: uniform(i, 120 + n, 11) / 100,
             tax: uniform(i, 130 + n, 9) / 100,
             flag: mostly_first_of(i, 140 + n, ['N', 'A', 'R']),
             shipDate: day + 1 + uniform(i, 150 + n, 120)} FOR n IN range(1 + uniform(i, 4, 7))] AS lines
    FROM range(getvariable('items')) numbers(i))
SELECT 'order-' || lpad(i::VARCHAR, 8, '0') AS id,
       day AS orderDate,
       mostly_first_of(i, 5, ['delivered', 'shipped', 'open', 'cancelled']) AS status,
       any_of(i, 6, ['1-urgent', '2-high', '3-medium', '4-low', '5-none']) AS priority,
       round(list_sum([l.quantity * l.price * (1 - l.discount) * (1 + l.tax) FOR l IN lines]), 2) AS total,
       {id: buyer,
        email: word(buyer, 7) || '.' || buyer || '@' || getvariable('words')[100 + zipf(buyer, 8, 300)] || '.com',
        segment: any_of(buyer, 9, ['automobile', 'building', 'furniture', 'household', 'machinery']),
        nation: 'nation-' || nation,
        region: ['Africa', 'America', 'Asia', 'Europe', 'Oceania'][1 + nation % 5]} AS customer,
       {mode: any_of(i, 10, ['air', 'rail', 'ship', 'truck', 'mail']),
        cost: (299 + uniform(i, 11, 9700)) / 100,
        weight: (1 + zipf(i, 12, 50000)) / 100} AS shipping,
       list_filter(['gift', 'express', 'fragile', 'bulk', 'insured', 'export'],
                   lambda tag, n: chance(i, 200 + n) < 0.45 / n) AS tags,
       if(chance(i, 13) < 0.08, {code: 'SAVE' || zipf(i, 14, 500), percent: 5 * (1 + uniform(i, 15, 5))}, NULL) AS coupon,
       sentence(i, 300, 3 + uniform(i, 16, 8)) AS note,
       lines
FROM head;

CREATE TEMP VIEW documents AS SELECT without_nulls(item) FROM items item;
