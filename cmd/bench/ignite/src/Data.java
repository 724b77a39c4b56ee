import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Date;
import java.util.Arrays;

/** The rows that the Go package {@code data} generates. A difference shows as a wrong answer. */
record Data(long seed, int size) {
    static final int INVOICES_EACH = 7;
    static final int NAMESAKES = 4;
    static final int VALUE_BYTES = 100;
    static final long OPENING_BALANCE = 1000;
    static final int HOT_ACCOUNTS = 8;

    private static final String[] COUNTRIES = {
        "Argentina", "Australia", "Austria", "Belgium", "Brazil", "Canada", "Chile", "Czechia", "Denmark", "Finland",
        "France", "Germany", "Hungary", "India", "Ireland", "Italy", "Japan", "Kenya", "Mexico", "Norway", "Poland",
        "Portugal", "Spain", "Sweden",
    };

    /** A value of ten fields. Ignite cannot yet read a record back, so it is a class. */
    static final class Profile {
        long serial, visits, balance, joined;
        String name, email, country;
        int age;
        double score;
        boolean active;
    }

    int invoices() {
        return size * INVOICES_EACH;
    }

    int accounts() {
        return size / 10;
    }

    private long random(long id, int field) {
        long h = seed + (id * 16 + field) * 0x9e3779b97f4a7c15L;
        h = (h ^ h >>> 30) * 0xbf58476d1ce4e5b9L;
        h = (h ^ h >>> 27) * 0x94d049bb133111ebL;
        return (h ^ h >>> 31) >>> 1;
    }

    byte[] value(int key) {
        var value = ByteBuffer.allocate(VALUE_BYTES + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int field = 0; value.position() < VALUE_BYTES; field++) {
            value.putLong(random(key, field));
        }
        return Arrays.copyOf(value.array(), VALUE_BYTES);
    }

    boolean isValue(int key, byte[] value) {
        return value.length == VALUE_BYTES && ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getLong() == serial(key);
    }

    long serial(int key) {
        return random(key, 0);
    }

    Profile profile(int key) {
        var p = new Profile();
        p.serial = serial(key);
        p.visits = p.serial % 1000;
        p.balance = p.serial % 1000003;
        p.joined = p.serial >> 20;
        p.name = "user" + key;
        p.email = p.name + "@example.com";
        p.country = country(key);
        p.age = (int) (p.serial % 90);
        p.score = p.serial % 10000 / 100.0;
        p.active = p.serial % 2 == 0;
        return p;
    }

    String firstName(int customer) {
        return "Given" + random(customer, 1) % 200;
    }

    String lastName(int customer) {
        return "Family" + customer % (size / NAMESAKES);
    }

    String country(int customer) {
        return COUNTRIES[(int) (random(customer, 2) % COUNTRIES.length)];
    }

    int payer(int invoice) {
        return (int) (invoice * 2147483647L % size);
    }

    Date date(int invoice) {
        return new Date((18262 + random(invoice, 3) % 3653) * 86_400_000);
    }

    BigDecimal total(int invoice) {
        return BigDecimal.valueOf(99 + random(invoice, 4) % 99901, 2);
    }
}
