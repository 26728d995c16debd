-- Page views: wide and flat, with long strings, 64-bit ids and skewed keys. They cover July 2025.

CREATE TABLE items AS
WITH hit AS (
    SELECT i, zipf(i, 1, 5000) AS site,
           floor(pow(chance(i, 2), 2) * getvariable('items') * 0.4)::INTEGER AS visitor,
           zipf(i, 3, getvariable('items')) AS page,
           zipf(i, 4, getvariable('items') // 2) AS phrase,
           chance(i, 5) < 0.15 AS searched,
           chance(visitor, 6) < 0.35 AS mobile
    FROM range(getvariable('items')) numbers(i))
SELECT token(i, 0) AS id,
       site AS siteId,
       TIMESTAMP '2025-07-01' + to_seconds(uniform(i, 7, 31 * 86400)) AS eventTime,
       (bits(visitor, 8) >> 1)::BIGINT AS userId,
       (bits(visitor * 4 + zipf(i, 9, 4), 10) >> 32)::BIGINT AS clientIp,
       zipf(visitor, 11, 3000) AS regionId,
       mostly_first_of(visitor, 12, ['US', 'DE', 'IN', 'BR', 'GB', 'FR', 'JP', 'PL', 'TR', 'MX', 'KE', 'NZ']) AS country,
       'https://' || any_of(site, 13, ['www.', 'www.', 'shop.', '']) || getvariable('words')[100 + site] ||
           any_of(site, 14, ['.com/', '.org/', '.net/']) || any_of(page, 15, ['news/', 'product/', 'forum/', 'blog/']) ||
           word(page, 16) || '-' || word(page, 17) || '/' || page ||
           if(chance(i, 18) < 0.2, '?ref=' || word(i, 19) || '&session=' || token(i, 20), '') AS url,
       CASE WHEN searched THEN 'https://www.' || mostly_first_of(i, 21, ['google.com', 'bing.com', 'duckduckgo.com']) ||
                               '/search?q=' || word(phrase, 100)
            WHEN chance(i, 22) < 0.6 THEN 'https://' || getvariable('words')[100 + zipf(i, 23, 7000)] || '.com/' ||
                                          word(i, 24) || '/' || zipf(i, 25, 1000)
            ELSE '' END AS referer,
       sentence(page, 200, 4 + uniform(page, 26, 9)) || ' | ' || getvariable('words')[100 + site] AS title,
       if(searched, sentence(phrase, 100, 2 + uniform(phrase, 27, 3)), '') AS searchPhrase,
       if(searched, 1 + zipf(i, 21, 3), 0) AS searchEngineId,
       if(chance(i, 28) < 0.02, 1 + zipf(i, 29, 18), 0) AS campaignId,
       if(mobile, any_of(visitor, 30, ['Android', 'iOS']), mostly_first_of(visitor, 30, ['Windows', 'macOS', 'Linux'])) AS os,
       mostly_first_of(visitor, 31, ['Chrome', 'Safari', 'Firefox', 'Edge', 'Opera', 'Brave']) AS browser,
       140 - zipf(visitor, 32, 40) AS browserVersion,
       if(mobile, any_of(visitor, 33, ['Pixel ', 'Galaxy S', 'iPhone ', 'Redmi ']) || (8 + uniform(visitor, 34, 16)), '') AS phoneModel,
       mobile AS isMobile,
       chance(i, 35) < 0.07 AS isRefresh,
       chance(i, 36) < 0.01 AS isDownload,
       mostly_first_of(visitor, 37, [1920, 1366, 1536, 2560, 1440, 1280, 3840]) AS screenWidth,
       mostly_first_of(visitor, 37, [1080, 768, 864, 1440, 900, 720, 2160]) AS screenHeight,
       320 + uniform(i, 38, 960) AS windowWidth,
       300 + uniform(i, 39, 420) AS windowHeight,
       zipf(i, 40, 300) AS dnsMs,
       5 + zipf(i, 41, 900) AS connectMs,
       40 + zipf(i, 42, 20000) AS loadMs,
       if(chance(i, 43) < 0.95, 200, mostly_first_of(i, 44, [404, 302, 500, 403, 503])) AS status,
       16 + uniform(visitor, 45, 60) AS age
FROM hit
ORDER BY siteId, eventTime, id;

CREATE TEMP VIEW documents AS SELECT to_json(item) FROM (SELECT * REPLACE (iso(eventTime) AS eventTime) FROM items) item;
