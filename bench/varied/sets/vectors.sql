-- Embeddings of 256 dimensions and unit length, around 200 topics: one for every ten items of the other sets.

CREATE TABLE items AS
WITH raw AS (
    SELECT i, uniform(i, 1, 200) AS topic,
           [chance(topic, 256 + n) + chance(i, 512 + n) + chance(i, 768 + n) - 1.5 FOR n IN range(256)] AS direction
    FROM range(getvariable('items') // 10) numbers(i)),
measured AS MATERIALIZED (SELECT *, sqrt(list_dot_product(direction, direction)) AS norm FROM raw)
SELECT 'passage-' || i AS id, topic, sentence(i, 100, 8) AS title,
       [x / norm FOR x IN direction]::FLOAT[256] AS embedding
FROM measured;

-- Embedding services print the shortest digits that give the same 32-bit number, as a cast to text does.
CREATE TEMP VIEW documents AS
SELECT rtrim(to_json({id: id, topic: topic, title: title}), '}') || ',"embedding":' || replace(embedding::VARCHAR, ' ', '') || '}'
FROM items;
