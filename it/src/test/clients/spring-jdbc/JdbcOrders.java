import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** The JDBC example of docs/sql.md. */
class JdbcOrders {
  String place(Connection connection, long orderId, String json) throws SQLException {
    connection.setAutoCommit(false);
    try (PreparedStatement insert = connection.prepareStatement("insert into orders values (?)");
        PreparedStatement send =
            connection.prepareStatement(
                "select leto.send('orders.placed', ?::jsonb, group_id => ?, type => 'Placed')")) {
      insert.setLong(1, orderId);
      insert.executeUpdate();
      send.setString(1, json);
      send.setString(2, "order-" + orderId);
      try (ResultSet sent = send.executeQuery()) {
        sent.next();
        String messageId = sent.getString(1);
        connection.commit();
        return messageId;
      }
    } catch (SQLException failure) {
      connection.rollback();
      throw failure;
    }
  }
}
