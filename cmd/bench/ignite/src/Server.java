import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.ignite.Ignite;
import org.apache.ignite.Ignition;
import org.apache.ignite.cluster.ClusterState;
import org.apache.ignite.configuration.ClientConnectorConfiguration;
import org.apache.ignite.configuration.DataRegionConfiguration;
import org.apache.ignite.configuration.DataStorageConfiguration;
import org.apache.ignite.configuration.IgniteConfiguration;
import org.apache.ignite.configuration.WALMode;
import org.apache.ignite.logger.NullLogger;
import org.apache.ignite.spi.communication.tcp.TcpCommunicationSpi;
import org.apache.ignite.spi.discovery.tcp.TcpDiscoverySpi;
import org.apache.ignite.spi.discovery.tcp.ipfinder.vm.TcpDiscoveryVmIpFinder;

/** One Ignite server, on loopback only. It takes the lines "collect" and "compiling", and ends when its input does. */
final class Server {
    static final String LOOPBACK = "127.0.0.1";

    /** Room for the whole store. Pages are allocated only as they are needed. */
    private static final long REGION_BYTES = 8L << 30;

    private static final int MOST_CALLERS = 64;

    private Server() {}

    /** Takes the first node's discovery port; its own discovery, communication and client ports; whether to use disk; and the backups. */
    public static void main(String[] args) throws IOException {
        boolean durable = Boolean.parseBoolean(args[4]);
        var config = member(args[0]).setDataStorageConfiguration(storage(durable));
        ((TcpDiscoverySpi) config.getDiscoverySpi()).setLocalPort(Integer.parseInt(args[1])).setLocalPortRange(0);
        ((TcpCommunicationSpi) config.getCommunicationSpi()).setLocalPort(Integer.parseInt(args[2]));
        var clients = new ClientConnectorConfiguration().setHost(LOOPBACK).setPort(Integer.parseInt(args[3])).setPortRange(0);
        if (durable || Integer.parseInt(args[5]) > 0) {
            clients.setThreadPoolSize(MOST_CALLERS); // A put holds its thread while it waits for the disk or a backup.
        }
        config.setClientConnectorConfiguration(clients);

        Ignite ignite = Ignition.start(config);
        ignite.cluster().state(ClusterState.ACTIVE);
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        input.lines().forEach(request -> {
            if (request.equals("collect")) {
                System.gc();
            } else {
                System.out.println(compilingMillis() + "\nready");
            }
        });
        Runtime.getRuntime().halt(0);
    }

    static long compilingMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    /** What servers and the loading client have in common. */
    static IgniteConfiguration member(String firstDiscoveryPort) {
        var finder = new TcpDiscoveryVmIpFinder().setAddresses(List.of(LOOPBACK + ":" + firstDiscoveryPort));
        return new IgniteConfiguration()
            .setLocalHost(LOOPBACK)
            .setWorkDirectory(System.getProperty("user.dir"))
            .setGridLogger(new NullLogger())
            .setMetricsLogFrequency(0)
            .setFailureDetectionTimeout(120_000)
            .setClientFailureDetectionTimeout(120_000)
            .setConnectorConfiguration(null)
            .setClientConnectorConfiguration(null)
            .setCommunicationSpi(new TcpCommunicationSpi())
            .setDiscoverySpi(new TcpDiscoverySpi().setIpFinder(finder));
    }

    private static DataStorageConfiguration storage(boolean durable) {
        var region = new DataRegionConfiguration().setMaxSize(REGION_BYTES).setPersistenceEnabled(durable);
        return new DataStorageConfiguration().setDefaultDataRegionConfiguration(region).setWalMode(WALMode.FSYNC);
    }
}
