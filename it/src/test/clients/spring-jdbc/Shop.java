import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.dao.DuplicateKeyException;

/** Places an order with each example, has one refused between them, and prints the message ids. */
@EnableAutoConfiguration
@Import(SpringOrders.class)
public class Shop {
  public static void main(String[] arguments) throws SQLException {
    try (var spring = SpringApplication.run(Shop.class, arguments);
        Connection connection = spring.getBean(DataSource.class).getConnection()) {
      System.out.println(new JdbcOrders().place(connection, 1, "{\"order\": 1}"));
      SpringOrders orders = spring.getBean(SpringOrders.class);
      try {
        orders.place(1, "{\"order\": \"a repeat\"}");
      } catch (DuplicateKeyException rolledBack) {
        System.out.println(orders.place(2, "{\"order\": 2}"));
      }
    }
  }
}
