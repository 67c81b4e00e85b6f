import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** FetchLoop URL USER PASSWORD SQL fetches every value, writes nothing, and prints its rows and seconds. */
public class FetchLoop {
    private static final int FETCH_SIZE = 10_000;

    /** Keeps the compiler from leaving out the values. */
    static Object last;

    public static void main(String[] args) throws SQLException {
        long rows = 0;
        try (Connection connection = DriverManager.getConnection(args[0], args[1], args[2]);
                Statement statement = connection.createStatement()) {
            // The driver streams only within a transaction.
            connection.setAutoCommit(false);
            statement.setFetchSize(FETCH_SIZE);
            long started = System.nanoTime();
            ResultSet result = statement.executeQuery(args[3]);
            int columns = result.getMetaData().getColumnCount();
            for (; result.next(); rows++)
                for (int column = 1; column <= columns; column++)
                    last = result.getObject(column);
            System.out.println(rows + " " + (System.nanoTime() - started) / 1e9);
        }
    }
}
