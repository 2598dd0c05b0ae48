import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The Spring example of docs/sql.md. */
@Service
class SpringOrders {
  private final JdbcClient jdbc;

  SpringOrders(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @Transactional
  public String place(long orderId, String json) {
    String messageId =
        jdbc.sql("select leto.send('orders.placed', ?::jsonb, group_id => ?, type => 'Placed')")
            .params(json, "order-" + orderId)
            .query(String.class)
            .single();
    jdbc.sql("insert into orders values (?)").param(orderId).update();
    return messageId;
  }
}
