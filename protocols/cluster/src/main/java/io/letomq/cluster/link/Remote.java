package io.letomq.cluster.link;

import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.settings.Settings;
import io.letomq.transport.KeyFiles;
import io.netty.handler.ssl.SslContext;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Another broker, and how to reach it.
 *
 * @param urls from {@link #parseUrls}: the nodes that share its store, which are tried in turn
 * @param settings {@link LinkSettings}
 * @param tls {@link LinkTlsSettings}
 * @param folder where relative paths start
 * @param memberLogin begins the members' own exchange, in place of the user and password
 */
public record Remote(
    List<URI> urls,
    Settings settings,
    Settings tls,
    Path folder,
    @Nullable Supplier<MemberLogin.Exchange> memberLogin) {
  private static final String PLAIN_SCHEME = "amqp";
  private static final String TLS_SCHEME = "amqps";
  private static final int PLAIN_PORT = 5672;
  private static final int TLS_PORT = 5671;
  private static final int MAX_PORT = 0xffff;

  /** Not left to {@link URI}, which sees no host in a container's name with an underscore. */
  private static final Pattern URL =
      Pattern.compile("(?i)(amqps?)://([a-z0-9._-]+|\\[[0-9a-f:.]+])(?::(\\d{1,5}))?/?");

  public Remote(List<URI> urls, Settings settings, Settings tls, Path folder) {
    this(urls, settings, tls, folder, null);
  }

  /**
   * Reads URLs with commas between them, and gives each its port.
   *
   * @throws IllegalArgumentException saying what is expected
   */
  public static List<URI> parseUrls(String text) {
    return Arrays.stream(text.split(",", -1)).map(url -> parseUrl(url.strip())).toList();
  }

  /** Throws {@link IllegalArgumentException} for settings that cannot work together. */
  public void validate() {
    if (settings.get(LinkSettings.USER).isEmpty() && !settings.get(LinkSettings.PASSWORD).isEmpty())
      throw new IllegalArgumentException("There is a password but no user. Add the user.");
    if (!tls.texts().isEmpty() && !urls.stream().allMatch(Remote::usesTls))
      throw new IllegalArgumentException(
          "An amqp:// URL would not use the settings under 'tls'. Write amqps://, or remove them.");
    urls.stream().filter(Remote::usesTls).findAny().ifPresent(this::tlsFor);
  }

  /** Null for a URL without TLS. It reads the files, and so blocks. */
  public @Nullable SslContext tlsFor(URI url) {
    return usesTls(url) ? new LinkTls(new KeyFiles(tls, folder)).load() : null;
  }

  static boolean usesTls(URI url) {
    return url.getScheme().equals(TLS_SCHEME);
  }

  public static String hostOf(URI url) {
    String authority = url.getAuthority();
    return authority.substring(0, authority.lastIndexOf(':')).replaceAll("[\\[\\]]", "");
  }

  public static int portOf(URI url) {
    String authority = url.getAuthority();
    return Integer.parseInt(authority.substring(authority.lastIndexOf(':') + 1));
  }

  private static URI parseUrl(String text) {
    Matcher parts = URL.matcher(text);
    if (!parts.matches())
      throw new IllegalArgumentException(
          "expected amqp://host:port or amqps://host:port, with no user, password or options in it");
    boolean tls = parts.group(1).equalsIgnoreCase(TLS_SCHEME);
    int usualPort = tls ? TLS_PORT : PLAIN_PORT;
    int port = parts.group(3) == null ? usualPort : Integer.parseInt(parts.group(3));
    if (port == 0 || port > MAX_PORT)
      throw new IllegalArgumentException("expected a port from 1 to " + MAX_PORT);
    return URI.create((tls ? TLS_SCHEME : PLAIN_SCHEME) + "://" + parts.group(2) + ":" + port);
  }
}
