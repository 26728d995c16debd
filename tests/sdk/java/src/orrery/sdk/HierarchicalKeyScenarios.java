package orrery.sdk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static orrery.sdk.Support.assertStatus;
import static orrery.sdk.Support.definition;
import static orrery.sdk.Support.eventually;
import static orrery.sdk.Support.fill;
import static orrery.sdk.Support.ids;
import static orrery.sdk.Support.json;
import static orrery.sdk.Support.newContainer;
import static orrery.sdk.Support.newDatabase;
import static orrery.sdk.Support.sorted;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.CosmosItemIdentity;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.PartitionKeyBuilder;
import com.azure.cosmos.util.CosmosPagedIterable;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Keys of three levels, on a server whose physical partitions split at 20 KB.
 *
 * <p>When the prefix in a query's options spans physical partitions, the SDK reads the whole of each. Queries that may
 * meet that have the prefix in their filter too.
 */
class HierarchicalKeyScenarios {
    private static final CosmosClient CLIENT =
        Support.builder(System.getenv("ORRERY_SPLITTING_ENDPOINT")).key(Support.KEY).buildClient();
    private static final PartitionKey BIG = key("big");

    private final CosmosDatabase database = newDatabase(CLIENT);
    private final CosmosContainer container =
        fill(newContainer(database, definition("/tenant", "/user", "/session"), Support.ONE_PARTITION), events(0, 30));

    private static PartitionKey key(String... levels) {
        PartitionKeyBuilder builder = new PartitionKeyBuilder();
        List.of(levels).forEach(builder::add);
        return builder.build();
    }

    /** Two events in three belong to the tenant "big". */
    private static List<JsonNode> events(int from, int to) {
        return IntStream.range(from, to).mapToObj(n -> json(
            "{'id': 'e%03d', 'tenant': '%s', 'user': 'u%d', 'session': 's%d', 'n': %d, 'text': '%s'}",
            n, n % 3 == 0 ? "t" + n % 4 : "big", n % 5, n, n, "x".repeat(n < 30 ? 0 : 1500))).toList();
    }

    private static List<String> idsUnder(int count, String... prefix) {
        List<String> paths = List.of("tenant", "user", "session");
        return ids(events(0, count).stream().filter(event -> IntStream.range(0, prefix.length)
            .allMatch(level -> event.get(paths.get(level)).asText().equals(prefix[level]))).toList());
    }

    private CosmosPagedIterable<JsonNode> query(String sql, PartitionKey key) {
        return container.queryItems(sql, new CosmosQueryRequestOptions().setPartitionKey(key), JsonNode.class);
    }

    /** Adds large events until there are 90. Another client sees the splits, so that this one's ranges grow old. */
    private void growUntilTheBigTenantSpansPartitions() {
        fill(container, events(30, 90));
        try (CosmosClient other =
            Support.builder(System.getenv("ORRERY_SPLITTING_ENDPOINT")).key(Support.KEY).buildClient()) {
            CosmosContainer same = other.getDatabase(database.getId()).getContainer("c");
            eventually(() -> assertTrue(same.getFeedRanges().size() >= 4));
        }
    }

    private void checkPrefixes(int count) {
        String big = " FROM c WHERE c.tenant = 'big'";
        assertEquals(idsUnder(count, "big"), sorted(ids(query("SELECT c.id" + big, BIG))));
        assertEquals(idsUnder(count, "big"), ids(query("SELECT c.id" + big + " ORDER BY c.n", BIG)));
        assertEquals(idsUnder(count, "big"), ids(query("SELECT c.id" + big + " ORDER BY c.n", null)));
        assertEquals(idsUnder(count, "big", "u2"), sorted(ids(query("SELECT *" + big + " AND c.user = 'u2'", null))));
        assertEquals(idsUnder(count, "big").size(),
            query("SELECT VALUE COUNT(1)" + big, BIG).iterator().next().asInt());
        assertEquals(idsUnder(count, "t1"), sorted(ids(query("SELECT c.id FROM c WHERE c.tenant = 't1'", null))));
        assertEquals(List.of("e007"), ids(query("SELECT c.id FROM c", key("big", "u2", "s7"))));
        assertEquals(List.of(), ids(query("SELECT c.id FROM c", key("nobody"))));
        assertEquals(idsUnder(count, "big"), sorted(ids(container.readAllItems(BIG, JsonNode.class))));
    }

    @Test
    void aPrefixInTheOptionsAloneNarrowsAPartition() {
        assertEquals(idsUnder(30, "big"), ids(query("SELECT c.id FROM c ORDER BY c.n", BIG)));
        assertEquals(idsUnder(30, "t1"), sorted(ids(query("SELECT c.id FROM c", key("t1")))));
        assertEquals(idsUnder(30, "big", "u2"), sorted(ids(query("SELECT c.id FROM c", key("big", "u2")))));
    }

    @Test
    void prefixesAreQueriedBeforeAndAfterSplits() {
        assertEquals(1, container.getFeedRanges().size());
        checkPrefixes(30);
        growUntilTheBigTenantSpansPartitions();
        checkPrefixes(90);
    }

    @ParameterizedTest(name = "aPrefixQueryIsResumedAcrossSplits({0})")
    @ValueSource(strings = {"c.n < 30", "c.n < 30 ORDER BY c.n"})
    void aPrefixQueryIsResumedAcrossSplits(String rest) {
        String sql = "SELECT c.id FROM c WHERE c.tenant = 'big' AND " + rest;
        var rows = Support.resumeEachPage(() -> query(sql, BIG), 4, page -> {
            if (page == 2) {
                growUntilTheBigTenantSpansPartitions();
            }
        });
        assertEquals(idsUnder(30, "big"), sorted(ids(rows)));
    }

    @Test
    void aPrefixIsQueriedWhilePartitionsSplit() {
        var writer = CompletableFuture.runAsync(this::growUntilTheBigTenantSpansPartitions);
        do {
            assertEquals(idsUnder(30, "big"),
                sorted(ids(query("SELECT c.id FROM c WHERE c.tenant = 'big' AND c.n < 30", BIG))));
        } while (!writer.isDone());
        writer.join();
    }

    @Test
    void theChangeFeedOfAKeyIsResumedAcrossSplits() {
        PartitionKey full = key("big", "u2", "s7");
        Feed feed = feedOf(full);
        assertEquals(List.of("e007"), ids(feed.drain()));
        growUntilTheBigTenantSpansPartitions();
        container.createItem(json("{'id': 'later', 'tenant': 'big', 'user': 'u2', 'session': 's7'}"));
        assertEquals(List.of("later"), ids(feed.drain()));
    }

    /** For the change feed, the SDK sends a prefix as if it were a key. */
    @Test
    void theChangeFeedOfAPrefixIsRefusedAsByTheService() {
        assertEquals(1001, assertStatus(400, feedOf(BIG)::drain).getSubStatusCode());
    }

    private Feed feedOf(PartitionKey key) {
        return new Feed(container,
            CosmosChangeFeedRequestOptions.createForProcessingFromBeginning(FeedRange.forLogicalPartition(key)));
    }

    @Test
    void operationsOnItemsNeedTheFullKey() {
        PartitionKey full = key("big", "u2", "s7");
        assertEquals(7, container.readItem("e007", full, JsonNode.class).getItem().get("n").asInt());
        assertStatus(400, () -> container.readItem("e007", BIG, JsonNode.class));

        CosmosBatch batch = CosmosBatch.createCosmosBatch(full);
        batch.patchItemOperation("e007", CosmosPatchOperations.create().increment("/n", 1));
        assertTrue(container.executeCosmosBatch(batch).isSuccessStatusCode());
        var wanted =
            List.of(new CosmosItemIdentity(full, "e007"), new CosmosItemIdentity(key("t3", "u3", "s3"), "e003"));
        assertEquals(List.of("e003", "e007"), sorted(ids(container.readMany(wanted, JsonNode.class).getResults())));
    }
}
