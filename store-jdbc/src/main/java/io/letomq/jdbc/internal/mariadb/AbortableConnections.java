package io.letomq.jdbc.internal.mariadb;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.net.SocketFactory;

/**
 * Makes connections whose abort only closes their socket. The driver's own would first log in again
 * to send KILL. That hangs in a silent network, and after a restart of the server it ends whichever
 * session then has the number.
 */
public final class AbortableConnections extends SocketFactory {
  /** The driver makes its factory by name, so the socket can come back only through the thread. */
  private static final ThreadLocal<Socket> LATEST = new ThreadLocal<>();

  static Connection open(String url, Properties properties) throws SQLException {
    try {
      Connection connection =
          requireNonNull(new org.mariadb.jdbc.Driver().connect(url, properties));
      return abortable(connection, requireNonNull(LATEST.get()));
    } finally {
      LATEST.remove();
    }
  }

  private static Connection abortable(Connection connection, Socket socket) {
    InvocationHandler calls =
        (proxy, method, arguments) -> {
          if (method.getName().equals("equals")) return proxy == arguments[0];
          if (method.getName().equals("abort")) {
            socket.close();
            return null;
          }
          try {
            return method.invoke(connection, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
        };
    return (Connection)
        Proxy.newProxyInstance(
            AbortableConnections.class.getClassLoader(), new Class<?>[] {Connection.class}, calls);
  }

  @Override
  public Socket createSocket() {
    Socket socket = new Socket();
    LATEST.set(socket);
    return socket;
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw connectsItself();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort) {
    throw connectsItself();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw connectsItself();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    throw connectsItself();
  }

  private static UnsupportedOperationException connectsItself() {
    return new UnsupportedOperationException("the driver connects its sockets itself");
  }
}
