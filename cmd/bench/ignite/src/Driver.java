import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.ignite.Ignition;
import org.apache.ignite.client.IgniteClient;
import org.apache.ignite.configuration.ClientConfiguration;

/**
 * Times Ignite through its thin client, for troupe-bench. Each line of input is a request in fields separated by tabs,
 * and gets one line in reply, which starts with the request's first field. Requests may overlap.
 *
 * <pre>
 * round OPERATION CALLERS NANOS SQL   -&gt;  round CALLS NANOS P99-NANOS
 * query SQL ARGUMENT...               -&gt;  query NANOS ROW...
 * compiling                           -&gt;  compiling MILLIS
 * </pre>
 *
 * Any failure ends the process.
 */
final class Driver {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Operations operations;

    private Driver(Operations operations) {
        this.operations = operations;
    }

    /** Takes the seed, the data's size, the number of backups, the first discovery port, and the client ports. */
    public static void main(String[] args) throws IOException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> fail(failure));
        var addresses = Arrays.stream(args).skip(4).map(port -> Server.LOOPBACK + ":" + port).toArray(String[]::new);
        IgniteClient client = Ignition.startClient(new ClientConfiguration().setAddresses(addresses).setPartitionAwarenessEnabled(true));
        var data = new Data(Long.parseUnsignedLong(args[0]), Integer.parseInt(args[1]));
        var driver = new Driver(new Operations(client, data, new Loader(client, data, Integer.parseInt(args[2]), args[3])));

        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        input.lines().forEach(line -> driver.threads.execute(() -> driver.answer(line.split("\t", -1))));
        Runtime.getRuntime().halt(0);
    }

    private static void fail(Throwable failure) {
        for (var cause = failure; cause != null; cause = cause.getCause()) {
            System.err.println(cause);
        }
        Runtime.getRuntime().halt(1);
    }

    private void answer(String[] request) {
        try {
            System.out.println(request[0] + "\t" + switch (request[0]) {
                case "round" -> round(request);
                case "query" -> query(request);
                default -> String.valueOf(Server.compilingMillis());
            });
        } catch (Exception failure) {
            fail(failure);
        }
    }

    private String query(String[] request) {
        Object[] arguments = Arrays.stream(request).skip(2).map(text -> text.matches("\\d+") ? Long.valueOf(text) : text).toArray();
        long start = System.nanoTime();
        var rows = operations.query(request[1], arguments).getAll();
        var reply = new StringBuilder().append(System.nanoTime() - start);
        for (List<?> row : rows) {
            reply.append('\t').append(row.stream().map(String::valueOf).collect(Collectors.joining("|")));
        }
        return reply.toString();
    }

    private String round(String[] request) throws Exception {
        var call = operations.prepare(request[1], request[4]);
        int count = Integer.parseInt(request[2]);
        long start = System.nanoTime();
        long end = start + Long.parseLong(request[3]);
        var callers = new ArrayList<Callable<LongStream>>();
        for (int i = 0; i < count; i++) {
            var caller = new Operations.Caller(i, count);
            callers.add(() -> callUntil(end, () -> call.accept(caller)));
        }
        var finished = threads.invokeAll(callers);
        long elapsed = System.nanoTime() - start;

        var latencies = LongStream.builder();
        for (var caller : finished) {
            caller.get().forEach(latencies);
        }
        long[] sorted = latencies.build().sorted().toArray();
        return sorted.length + "\t" + elapsed + "\t" + sorted[(int) (sorted.length * 99L / 100)];
    }

    private static LongStream callUntil(long end, Runnable call) {
        var latencies = LongStream.builder();
        long before = System.nanoTime();
        do {
            call.run();
            long after = System.nanoTime();
            latencies.add(after - before);
            before = after;
        } while (before - end < 0);
        return latencies.build();
    }
}
