import java.sql.Date;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.ignite.cache.CacheAtomicityMode;
import org.apache.ignite.cache.query.FieldsQueryCursor;
import org.apache.ignite.cache.query.ScanQuery;
import org.apache.ignite.cache.query.SqlFieldsQuery;
import org.apache.ignite.client.ClientCache;
import org.apache.ignite.client.IgniteClient;
import org.apache.ignite.transactions.TransactionConcurrency;
import org.apache.ignite.transactions.TransactionIsolation;

/** The operations that troupe-bench names, each doing and checking what its Go twin does. */
final class Operations {
    /** One of the threads that call the server. */
    record Caller(int index, int of) {
        int anyKey(int size) {
            return ThreadLocalRandom.current().nextInt(size);
        }

        int ownKey(int size) {
            return anyKey(size / of) * of + index;
        }
    }

    private final IgniteClient client;
    private final Data data;
    private final Loader loader;
    private final AtomicInteger nextCustomer;
    private final ClientCache<Long, byte[]> values;
    private final ClientCache<Long, Data.Profile> profiles;
    private final ClientCache<Long, Long> accounts;
    private boolean colocated = true;

    Operations(IgniteClient client, Data data, Loader loader) {
        this.client = client;
        this.data = data;
        this.loader = loader;
        nextCustomer = new AtomicInteger(data.size());
        values = client.cache("values");
        profiles = client.cache("profiles");
        accounts = client.cache("accounts");
    }

    FieldsQueryCursor<List<?>> query(String sql, Object... arguments) {
        return client.query(new SqlFieldsQuery(sql).setArgs(arguments).setDistributedJoins(!colocated));
    }

    /** Does what must not be timed, and returns what must. */
    Consumer<Caller> prepare(String operation, String sql) {
        if (operation.startsWith("load-")) {
            loader.join();
        } else {
            loader.leave();
        }
        int size = data.size();
        return switch (operation) {
            case "load-values" -> c -> loader.fillCache("values", CacheAtomicityMode.ATOMIC, size, data::value);
            case "load-profiles" -> c -> loader.fillCache("profiles", CacheAtomicityMode.ATOMIC, size, data::profile);
            case "load-accounts" ->
                c -> loader.fillCache("accounts", CacheAtomicityMode.TRANSACTIONAL, data.accounts(), id -> Data.OPENING_BALANCE);
            case "load-store", "load-scattered" -> {
                colocated = operation.equals("load-store");
                yield c -> loader.fillStore(colocated);
            }
            case "get" -> c -> get(c.anyKey(size));
            case "put" -> c -> put(c.anyKey(size));
            case "get-profile" -> c -> getProfile(c.anyKey(size));
            case "put-profile" -> c -> putProfile(c.anyKey(size));
            case "transfer" -> c -> transfer(c, data.accounts());
            case "transfer-hot" -> c -> transfer(c, Data.HOT_ACCOUNTS);
            case "audit" -> c -> audit();
            case "customer" -> c -> customer(sql, c.anyKey(size));
            case "invoices" -> c -> invoices(sql, c.anyKey(size));
            case "namesakes" -> c -> namesakes(sql, data.lastName(c.anyKey(size)));
            case "insert" -> c -> write(sql, nextCustomer.getAndIncrement());
            case "update" -> c -> write(sql, c.ownKey(size));
            case "stream" -> c -> stream(sql);
            default -> throw new IllegalArgumentException("no operation " + operation);
        };
    }

    private static void check(boolean right) {
        if (!right) {
            throw new IllegalStateException("wrong answer");
        }
    }

    private void get(int key) {
        check(data.isValue(key, values.get((long) key)));
    }

    private void put(int key) {
        values.put((long) key, data.value(key));
    }

    private void getProfile(int key) {
        check(profiles.get((long) key).serial == data.serial(key));
    }

    private void putProfile(int key) {
        profiles.put((long) key, data.profile(key));
    }

    /** Locks the lower account first, as Ignite's manual advises, so that no transaction ever has to retry. */
    private void transfer(Caller caller, int among) {
        long from = caller.anyKey(among);
        long to = (from + 1 + caller.anyKey(among - 1)) % among;
        long low = Math.min(from, to);
        long high = Math.max(from, to);
        long gain = from == low ? -1 : 1;
        try (var tx = client.transactions().txStart(TransactionConcurrency.PESSIMISTIC, TransactionIsolation.REPEATABLE_READ)) {
            long lowBalance = accounts.get(low);
            long highBalance = accounts.get(high);
            accounts.put(low, lowBalance + gain);
            accounts.put(high, highBalance - gain);
            tx.commit();
        }
    }

    private void audit() {
        var entries = accounts.query(new ScanQuery<Long, Long>()).getAll();
        check(entries.stream().mapToLong(entry -> entry.getValue()).sum() == data.accounts() * Data.OPENING_BALANCE);
    }

    private void customer(String sql, int id) {
        var rows = query(sql, id).getAll();
        check(rows.size() == 1 && rows.get(0).get(1).equals(data.lastName(id)));
    }

    private void invoices(String sql, int customer) {
        var rows = query(sql, customer).getAll();
        check(rows.size() == Data.INVOICES_EACH);
        var previous = new Date(0);
        for (List<?> row : rows) {
            var date = (Date) row.get(1);
            check(data.payer((Integer) row.get(0)) == customer && !date.before(previous));
            previous = date;
        }
    }

    private void namesakes(String sql, String name) {
        var rows = query(sql, name).getAll();
        check(rows.size() == Data.NAMESAKES && rows.stream().allMatch(row -> data.lastName((Integer) row.get(0)).equals(name)));
    }

    private void write(String sql, int id) {
        var rows = query(sql, "Renamed" + ThreadLocalRandom.current().nextInt(200), id).getAll();
        check(((Number) rows.get(0).get(0)).longValue() == 1);
    }

    private void stream(String sql) {
        long count = data.invoices();
        long missing = count * (count + 1) / 2;
        try (var cursor = query(sql)) {
            for (List<?> row : cursor) {
                missing -= (Integer) row.get(0) + 1;
            }
        }
        check(missing == 0);
    }
}
