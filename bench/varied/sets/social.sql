-- Events of a social network, in order of time. Most paths are optional and some are rare.

CREATE TABLE items AS
WITH event AS (
    SELECT i, floor(pow(chance(i, 1), 3) * getvariable('items') * 0.2)::INTEGER AS author,
           1748736000000000 + (i + chance(i, 2)) * (3 * 86400e6 / getvariable('items')) AS micros,
           CASE WHEN chance(i, 3) < 0.004 THEN 'identity' WHEN chance(i, 3) < 0.007 THEN 'account' ELSE 'commit' END AS kind,
           CASE WHEN chance(i, 4) < 0.40 THEN 'feed.like' WHEN chance(i, 4) < 0.72 THEN 'feed.post'
                WHEN chance(i, 4) < 0.82 THEN 'feed.repost' WHEN chance(i, 4) < 0.97 THEN 'graph.follow'
                WHEN chance(i, 4) < 0.995 THEN 'graph.block' ELSE 'actor.profile' END AS collection,
           if(chance(i, 5) < 0.04, 'delete', 'create') AS operation,
           collection = 'feed.post' AS post,
           zipf(i, 6, getvariable('items')) AS target,
           'at://did:plc:' || token(target // 5, 7) || '/feed.post/' || token(target, 8) AS uri
    FROM range(getvariable('items')) numbers(i))
SELECT token(i, 0) AS id,
       'did:plc:' || token(author, 7) AS did,
       micros::BIGINT AS timeUs,
       kind,
       if(kind = 'commit', {
           rev: token(i, 9), operation: operation, collection: collection,
           record: if(operation = 'create', {
               createdAt: make_timestamp(micros::BIGINT // 1000 * 1000 - zipf(i, 10, 5000) * 1000),
               text: if(post, sentence(i, 100, 2 + zipf(i, 11, 45) + uniform(i, 12, 10)) ||
                              if(chance(i, 13) < 0.1, ' @' || word(i, 14) || '.example.social', '') ||
                              any_of(i, 15, ['', '.', '.', '!', '?']), NULL),
               langs: if(post AND chance(i, 16) < 0.9,
                         [mostly_first_of(author, 17, ['en', 'ja', 'pt', 'de', 'es', 'fr', 'ko', 'nl'])] ||
                         if(chance(i, 18) < 0.06, ['it'], []), NULL),
               tags: if(post AND chance(i, 19) < 0.3, [word(i, 200 + n) FOR n IN range(1 + zipf(i, 20, 6))], NULL),
               subject: if(collection IN ('feed.like', 'feed.repost'),
                           {uri: uri, cid: 'bafy' || token(target, 21) || token(target, 22)}, NULL),
               subjectDid: if(collection LIKE 'graph.%', 'did:plc:' || token(target // 5, 7), NULL),
               reply: if(post AND chance(i, 23) < 0.4, {parent: {uri: uri}, depth: 1 + zipf(i, 24, 30)}, NULL),
               embed: if(post AND chance(i, 25) < 0.25, {
                   images: if(chance(i, 25) < 0.17,
                              [{alt: if(chance(i, 300 + n) < 0.3, word(i, 310 + n) || ' ' || word(i, 320 + n), ''),
                                mimeType: mostly_first_of(i, 330 + n, ['image/jpeg', 'image/png', 'image/webp']),
                                size: 20000 + uniform(i, 340 + n, 980000),
                                width: 400 + uniform(i, 350 + n, 1600), height: 400 + uniform(i, 360 + n, 1600)}
                               FOR n IN range(1 + zipf(i, 26, 4))], NULL),
                   external: if(chance(i, 25) >= 0.17 AND chance(i, 25) < 0.247,
                                {uri: 'https://' || getvariable('words')[100 + zipf(i, 27, 2000)] || '.com/' || token(i, 28),
                                 title: sentence(i, 400, 6)}, NULL),
                   video: if(chance(i, 25) >= 0.247, {seconds: 3 + zipf(i, 29, 180), captioned: chance(i, 30) < 0.2}, NULL)
               }, NULL),
               displayName: if(collection = 'actor.profile', sentence(i, 500, 2), NULL)
           }, NULL)
       }, NULL) AS change,
       if(kind = 'identity', {handle: word(i, 31) || uniform(i, 32, 1000) || '.example.social', seq: i}, NULL) AS identity,
       if(kind = 'account', {active: chance(i, 33) < 0.6, seq: i,
                             status: if(chance(i, 33) >= 0.6, mostly_first_of(i, 34, ['deactivated', 'deleted', 'takendown']), NULL)},
          NULL) AS account
FROM event;

-- In JSON, `subject` is an object for a like and a string for a follow. Typed columns need two names for that.
CREATE TEMP VIEW documents AS
SELECT json_merge_patch('{}', to_json(item), to_json({change: if(change IS NULL, NULL, {record: if(change.record IS NULL, NULL, {
           createdAt: strftime(change.record.createdAt, '%Y-%m-%dT%H:%M:%S.%gZ'),
           subject: coalesce(to_json(change.record.subject), to_json(change.record.subjectDid)),
           subjectDid: NULL})})}))
FROM items item;
