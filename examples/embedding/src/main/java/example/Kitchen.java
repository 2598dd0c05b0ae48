package example;

import jakarta.jms.ConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;

/** Writes each order that arrives into its own database. */
@SpringBootApplication
public class Kitchen {
  private final JdbcTemplate database;

  Kitchen(JdbcTemplate database) {
    this.database = database;
  }

  @Bean
  static ConnectionFactory connectionFactory(@Value("${broker.url}") String url) {
    return new JmsConnectionFactory(url);
  }

  @JmsListener(destination = "orders")
  void take(String dish) {
    database.update("insert into orders values (?)", dish);
  }
}
