import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Uses Troupe as a JDBC program would, through each URL that it is given. A surprise ends it with an exception. */
public final class Tour {
  private static final String AWKWARD = "it's a \\ \"naïve\" 🎭\n\\'";
  private static final String ENDLESS =
      "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n";

  private final String url;
  private final Connection connection;
  private final Statement statement;

  private Tour(String url, Connection connection) throws SQLException {
    this.url = url;
    this.connection = connection;
    this.statement = connection.createStatement();
  }

  public static void main(String[] urls) throws SQLException {
    for (String url : urls) {
      System.out.println(url);
      try (Connection connection = DriverManager.getConnection(url)) {
        Tour tour = new Tour(url, connection);
        tour.types();
        tour.batchesAndKeys();
        tour.transactions();
        tour.failures();
        tour.options();
        tour.metadata();
        tour.statement.execute("DROP TABLE Sample, Note");
      }
    }
  }

  private void types() throws SQLException {
    statement.execute("""
        CREATE TABLE Sample (id INT PRIMARY KEY, b BOOLEAN, l BIGINT, d DECIMAL(20,4), r REAL, f DOUBLE,
          s VARCHAR(40), x VARBINARY(8), day DATE, t TIME, ts TIMESTAMP)""");
    Object[] values = {
      1, true, Long.MIN_VALUE, new BigDecimal("-1234567890123456.7890"), 0.1f, 1e-300, AWKWARD, new byte[] {'c', 'a', 'f', 'e'},
      LocalDate.of(1969, 7, 20), LocalTime.of(23, 59, 58, 120_000_000), LocalDateTime.of(2031, 2, 28, 1, 2, 3, 456_789_000),
    };
    PreparedStatement insert = connection.prepareStatement("INSERT INTO Sample VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (int i = 0; i < values.length; i++) {
      insert.setObject(i + 1, values[i]);
    }
    expect(1, insert.executeUpdate());
    PreparedStatement select = connection.prepareStatement("SELECT * FROM Sample WHERE s = ?");
    select.setCharacterStream(1, new StringReader(AWKWARD));
    ResultSet row = select.executeQuery();
    expect(true, row.next());
    List<String> types = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      expect(values[i], row.getObject(i + 1, values[i].getClass()));
      types.add(java.sql.JDBCType.valueOf(row.getMetaData().getColumnType(i + 1)).name().replace("BIT", "BOOLEAN"));
    }
    expect("[INTEGER, BOOLEAN, BIGINT, DECIMAL, REAL, DOUBLE, VARCHAR, VARBINARY, DATE, TIME, TIMESTAMP]", types.toString());
    expect(List.of(20, 4), List.of(row.getMetaData().getPrecision(4), row.getMetaData().getScale(4)));
  }

  private void batchesAndKeys() throws SQLException {
    statement.execute("CREATE TABLE Note (id BIGINT AUTO_INCREMENT PRIMARY KEY, body VARCHAR NOT NULL, KEY byBody (body))");
    PreparedStatement insert = connection.prepareStatement("INSERT INTO Note (body) VALUES (?)", Statement.RETURN_GENERATED_KEYS);
    for (String body : List.of("a", "b", "c")) {
      insert.setString(1, body);
      insert.addBatch();
    }
    expect(3, insert.executeBatch().length);
    expect(column("SELECT id FROM Note ORDER BY body"), rows(insert.getGeneratedKeys(), 1));

    statement.setMaxRows(2);
    expect("[a, b]", column("SELECT body FROM Note ORDER BY 1"));
    statement.setMaxRows(0);
  }

  private void transactions() throws SQLException {
    connection.setAutoCommit(false);
    expect(3, statement.executeUpdate("DELETE FROM Note"));
    connection.rollback();
    expect(1, statement.executeUpdate("DELETE FROM Note WHERE body = 'a'"));
    connection.commit();
    connection.setAutoCommit(true);
    expect("[2]", column("SELECT COUNT(*) FROM Note"));
    expect(Connection.TRANSACTION_SERIALIZABLE, connection.getTransactionIsolation());
  }

  private void failures() throws SQLException {
    expect("23505", failure("INSERT INTO Sample (id) VALUES (1)").getSQLState());
    expect("42S02", failure("SELECT * FROM Nowhere").getSQLState());
    statement.setQueryTimeout(1);
    expect(true, failure(ENDLESS).getMessage().contains("cancel"));
    statement.setQueryTimeout(0);
    expect(true, connection.isValid(10));
  }

  /** The spec has made a partitioned cache Person of 100 rows and a replicated one, Town, of 10. */
  private void options() throws SQLException {
    String count = "SELECT COUNT(*) FROM \"Person\".Person p JOIN \"Town\".Town t ON p.town = t._key";
    int total = 0;
    for (ResultSet node = statement.executeQuery("SELECT node_id FROM SYS.NODES"); node.next(); ) {
      String variables = "&sessionVariables=nodeId='" + node.getString(1) + "',lazy=true,collocated=true,pageSize=3";
      try (Connection pinned = DriverManager.getConnection(url.replace("/PUBLIC", "/Town") + variables)) {
        expect("[10]", rows(pinned.createStatement().executeQuery("SELECT COUNT(*) FROM Town"), 1));
        ResultSet share = pinned.createStatement().executeQuery(count);
        expect(true, share.next() && share.getInt(1) < 100);
        total += share.getInt(1);
      }
    }
    expect(100, total);
    expect("[100]", column(count));
  }

  private void metadata() throws SQLException {
    DatabaseMetaData meta = connection.getMetaData();
    expect("[INFORMATION_SCHEMA, PUBLIC, Person, SYS, Town]", sorted(meta.getCatalogs(), 1));
    expect("[Note, Sample]", rows(meta.getTables("PUBLIC", null, "%", new String[] {"TABLE"}), 3));
    expect("[Person]", rows(meta.getTables(null, null, "Pers%", null), 3));
    expect("[id -5 0 YES, body 12 0 NO]", rows(meta.getColumns("PUBLIC", null, "Note", "%"), 4, 5, 11, 23));
    expect("[d 3 20 4 1]", rows(meta.getColumns("PUBLIC", null, "Sample", "d"), 4, 5, 7, 9, 11));
    expect("[id 1]", rows(meta.getPrimaryKeys("PUBLIC", null, "Note"), 4, 5));
    expect("[PRIMARY id, byBody body]", rows(meta.getIndexInfo("PUBLIC", null, "Note", false, true), 6, 9));
    expect("[]", rows(meta.getImportedKeys("PUBLIC", null, "Note"), 1));
    expect("[]", rows(meta.getExportedKeys("PUBLIC", null, "Note"), 1));
    expect("[]", rows(meta.getProcedures("PUBLIC", null, "%"), 1));
    expect("[]", rows(meta.getProcedureColumns("PUBLIC", null, "%", "%"), 1));
    if (!url.contains("useInformationSchema=false")) { // That option makes it read MySQL's own tables of grants.
      expect("[]", rows(meta.getTablePrivileges("PUBLIC", null, "%"), 1));
      expect("[]", rows(meta.getColumnPrivileges("PUBLIC", null, "Note", "%"), 1));
    }
    expect("[id]", rows(meta.getBestRowIdentifier("PUBLIC", null, "Note", 0, true), 2));
    expect(true, meta.getTypeInfo().next() && meta.getTableTypes().next() && meta.getSQLKeywords() != null);
  }

  private SQLException failure(String sql) {
    try {
      statement.execute(sql);
    } catch (SQLException failure) {
      return failure;
    }
    throw new AssertionError("no failure: " + sql);
  }

  private String column(String sql) throws SQLException {
    return rows(statement.executeQuery(sql), 1);
  }

  private static String rows(ResultSet rows, int... columns) throws SQLException {
    return lines(rows, columns).toString();
  }

  private static String sorted(ResultSet rows, int... columns) throws SQLException {
    return lines(rows, columns).stream().sorted().toList().toString();
  }

  private static List<String> lines(ResultSet rows, int... columns) throws SQLException {
    List<String> lines = new ArrayList<>();
    while (rows.next()) {
      List<String> fields = new ArrayList<>();
      for (int column : columns) {
        fields.add(rows.getString(column));
      }
      lines.add(String.join(" ", fields));
    }
    return lines;
  }

  private static void expect(Object wanted, Object found) {
    if (!Objects.deepEquals(wanted, found)) {
      throw new AssertionError("wanted and found " + Arrays.deepToString(new Object[] {wanted, found}));
    }
  }
}
