package orrery.sdk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static orrery.sdk.Support.definition;
import static orrery.sdk.Support.eventually;
import static orrery.sdk.Support.fill;
import static orrery.sdk.Support.ids;
import static orrery.sdk.Support.newContainer;
import static orrery.sdk.Support.newDatabase;
import static orrery.sdk.Support.sorted;
import static orrery.sdk.Support.split;

import com.azure.cosmos.ChangeFeedProcessor;
import com.azure.cosmos.ChangeFeedProcessorBuilder;
import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.models.ChangeFeedProcessorItem;
import com.azure.cosmos.models.ChangeFeedProcessorOptions;
import com.azure.cosmos.models.ChangeFeedProcessorState;
import com.azure.cosmos.models.CosmosContainerProperties;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The change feed processor, which shares out physical partitions by leases. */
class ProcessorScenarios {
    private static final CosmosAsyncClient CLIENT =
        Support.builder(Support.ENDPOINT).key(Support.KEY).buildAsyncClient();
    /**
     * Longer than a scenario. When a renewal collides with a checkpoint, the SDK sends its old copy of the lease again
     * under the new ETag. That undoes the checkpoint, so the lag stays above 0 until the partition's next change.
     */
    private static final Duration NO_RENEWAL = Duration.ofMinutes(10);

    private final CosmosDatabase database = newDatabase(Support.CLIENT);
    private final CosmosContainer container = newContainer(database, definition("/pk"), 12_000);
    private final CosmosContainer leases =
        newContainer(database, new CosmosContainerProperties("leases", "/id"), Support.ONE_PARTITION);
    private final List<ChangeFeedProcessor> hosts = new ArrayList<>();
    /** The ids that each host has been given. A lease that changes hands may repeat some. */
    private final Map<String, Set<String>> seen = new ConcurrentHashMap<>();

    /** The SDK has two processors: the older has a lease for each range id, and the newer for each range of hashes. */
    enum Leases { BY_RANGE_ID, BY_HASHES }

    private ChangeFeedProcessor start(String host, Leases kind) {
        Set<String> given = seen.computeIfAbsent(host, name -> ConcurrentHashMap.newKeySet());
        ChangeFeedProcessorBuilder builder = new ChangeFeedProcessorBuilder().hostName(host)
            .feedContainer(CLIENT.getDatabase(database.getId()).getContainer(container.getId()))
            .leaseContainer(CLIENT.getDatabase(database.getId()).getContainer(leases.getId()))
            .options(new ChangeFeedProcessorOptions().setStartFromBeginning(true).setMaxItemCount(10)
                .setFeedPollDelay(Duration.ofMillis(200))
                .setLeaseAcquireInterval(Duration.ofMillis(500))
                .setLeaseRenewInterval(NO_RENEWAL).setLeaseExpirationInterval(NO_RENEWAL.multipliedBy(2)));
        if (kind == Leases.BY_RANGE_ID) {
            builder.handleChanges(changes -> given.addAll(ids(changes)));
        } else {
            builder.handleLatestVersionChanges(changes ->
                given.addAll(ids(changes.stream().map(ChangeFeedProcessorItem::getCurrent).toList())));
        }
        ChangeFeedProcessor processor = builder.buildChangeFeedProcessor();
        hosts.add(processor);
        processor.start().block(Support.PATIENCE);
        return processor;
    }

    @AfterEach
    void stopHosts() {
        hosts.stream().filter(ChangeFeedProcessor::isStarted).forEach(host -> host.stop().block(Support.PATIENCE));
    }

    private static Stream<ChangeFeedProcessorState> states(ChangeFeedProcessor host) {
        return host.getCurrentState().block(Support.PATIENCE).stream();
    }

    private static int lag(ChangeFeedProcessor host) {
        return states(host).mapToInt(ChangeFeedProcessorState::getEstimatedLag).sum();
    }

    /** The host of each lease, or "null" for one that is free. */
    private static List<String> owners(ChangeFeedProcessor host) {
        return states(host).map(lease -> String.valueOf(lease.getHostName())).sorted().toList();
    }

    private void awaitItems(int count) {
        eventually(() -> assertEquals(ids(Support.items(0, count)),
            seen.values().stream().flatMap(Set::stream).distinct().sorted().toList()));
    }

    @ParameterizedTest(name = "twoHostsShareTheFeedThroughASplit({0})")
    @ValueSource(strings = {"BY_RANGE_ID", "BY_HASHES"})
    void twoHostsShareTheFeedThroughASplit(Leases kind) {
        fill(container, Support.items(0, 20));
        ChangeFeedProcessor first = start("first", kind);
        awaitItems(20);
        start("second", kind);
        eventually(() -> assertEquals(List.of("first", "second"), owners(first)));
        fill(container, Support.items(20, 60));
        awaitItems(60);

        split(container, 4);
        fill(container, Support.items(60, 100));
        awaitItems(100);
        eventually(() -> assertEquals(List.of("first", "first", "second", "second"), owners(first)));
        fill(container, Support.items(100, 140));
        awaitItems(140);
        assertFalse(seen.get("second").isEmpty());
        eventually(() -> assertEquals(0, lag(first)));

        stopHosts();
        eventually(() -> assertEquals(List.of("null", "null", "null", "null"), owners(first)));
        fill(container, Support.items(140, 177));
        assertEquals(37, lag(first));
    }

    @ParameterizedTest(name = "theLagIsTheNumberOfUnreadChanges({0})")
    @ValueSource(strings = {"BY_RANGE_ID", "BY_HASHES"})
    void theLagIsTheNumberOfUnreadChanges(Leases kind) {
        fill(container, Support.items(0, 20));
        ChangeFeedProcessor first = start("first", kind);
        awaitItems(20);
        eventually(() -> assertEquals(0, lag(first)));
        first.stop().block(Support.PATIENCE);
        eventually(() -> assertEquals(List.of("null", "null"), owners(first)));

        // Writes to another container are no part of the lag.
        CosmosContainer other = newContainer(definition("/pk"), Support.ONE_PARTITION);
        Support.items(20, 57).forEach(item -> List.of(container, other).forEach(each -> each.createItem(item)));
        assertEquals(37, lag(first));

        start("second", kind);
        awaitItems(57);
        assertEquals(ids(Support.items(20, 57)), sorted(seen.get("second")));
        eventually(() -> assertEquals(0, lag(first)));
    }
}
