-- Real data: the 336,776 flights that left New York in 2013, from Hadley Wickham's R package nycflights13 (CC0), which
-- takes them from the US Bureau of Transportation Statistics. A value that is missing there is left out of the item.

CREATE TABLE items AS
SELECT number::VARCHAR AS id, carrier, flight::INTEGER AS flight, tailnum, origin, dest, distance::INTEGER AS distance,
       make_timestamp(year, month, day, hour, minute, 0) AS scheduled,
       dep_time::INTEGER AS depTime, dep_delay::INTEGER AS depDelay,
       arr_time::INTEGER AS arrTime, arr_delay::INTEGER AS arrDelay, air_time::INTEGER AS airTime
FROM (SELECT row_number() OVER () AS number, * FROM read_csv(getvariable('peers') || '/flights.csv', nullstr = 'NA'))
LIMIT getvariable('items');

CREATE TEMP VIEW documents AS SELECT without_nulls(item) FROM (SELECT * REPLACE (iso(scheduled) AS scheduled) FROM items) item;
