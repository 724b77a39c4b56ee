import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.ignite.Ignite;
import org.apache.ignite.Ignition;
import org.apache.ignite.binary.BinaryObjectBuilder;
import org.apache.ignite.cache.CacheAtomicityMode;
import org.apache.ignite.cache.CacheWriteSynchronizationMode;
import org.apache.ignite.client.ClientCacheConfiguration;
import org.apache.ignite.client.IgniteClient;

/** Fills caches through the data streamer. Only a client node has one, so one joins while loading lasts. */
final class Loader {
    private final IgniteClient client;
    private final Data data;
    private final int backups;
    private final String discoveryPort;
    private Ignite node;

    Loader(IgniteClient client, Data data, int backups, String discoveryPort) {
        this.client = client;
        this.data = data;
        this.backups = backups;
        this.discoveryPort = discoveryPort;
    }

    void join() {
        if (node == null) {
            node = Ignition.start(Server.member(discoveryPort).setClientMode(true));
        }
    }

    void leave() {
        if (node != null) {
            node.close();
            node = null;
        }
    }

    void fillCache(String name, CacheAtomicityMode atomicity, int count, IntFunction<Object> value) {
        client.createCache(new ClientCacheConfiguration()
            .setName(name)
            .setBackups(backups)
            .setAtomicityMode(atomicity)
            .setWriteSynchronizationMode(CacheWriteSynchronizationMode.FULL_SYNC));
        stream(name, count, Long::valueOf, value);
    }

    void fillStore(boolean colocated) {
        stream("Customer", data.size(), Integer::valueOf, id -> builder("Customer")
            .setField("firstName", data.firstName(id))
            .setField("lastName", data.lastName(id))
            .setField("country", data.country(id))
            .build());
        if (colocated) {
            stream("Invoice", data.invoices(),
                id -> builder("InvoiceKey").setField("ID", id).setField("CUSTOMERID", data.payer(id)).build(),
                id -> invoice(id).build());
        } else {
            stream("Invoice", data.invoices(), Integer::valueOf, id -> invoice(id).setField("customerId", data.payer(id)).build());
        }
    }

    private BinaryObjectBuilder invoice(int id) {
        return builder("Invoice")
            .setField("invoiceDate", data.date(id))
            .setField("billingCountry", data.country(data.payer(id)))
            .setField("total", data.total(id));
    }

    private BinaryObjectBuilder builder(String type) {
        return node.binary().builder(type);
    }

    private void stream(String cache, int count, IntFunction<Object> key, IntFunction<Object> value) {
        node.cache(cache); // The node learns of a new cache by gossip; this waits until it has.
        try (var streamer = node.dataStreamer(cache)) {
            streamer.keepBinary(true);
            IntStream.range(0, count).forEach(id -> streamer.addData(key.apply(id), value.apply(id)));
        }
    }
}
