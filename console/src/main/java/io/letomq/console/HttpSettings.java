package io.letomq.console;

import io.letomq.core.settings.Quantities;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The settings under {@code http}. */
public final class HttpSettings {
  public static final Setting<Optional<InetSocketAddress>> BIND =
      Setting.of(
          "bind",
          "127.0.0.1:8161",
          "The HOST:PORT to serve HTTP at, or off.",
          HttpSettings::address);

  public static final Setting<List<String>> ALLOWED_HOSTS =
      Setting.of(
          "allowed-hosts",
          "",
          "The names by which the console and the API are reached, besides localhost, IP addresses and the name in bind.",
          text -> Quantities.names(text.toLowerCase(Locale.ROOT)));

  private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[^]]+]|[^:/\\s]+):(\\d{1,5})");

  private static final Pattern HOST_OF_URL = Pattern.compile("//([\\w.-]+)");

  private HttpSettings() {}

  /** These settings, with the host of a URL among the allowed ones. The URL may be empty. */
  public static Settings allowing(Settings http, String url) {
    List<String> hosts = new ArrayList<>(http.get(ALLOWED_HOSTS));
    Matcher host = HOST_OF_URL.matcher(url);
    if (host.find()) hosts.add(host.group(1));
    return http.with(ALLOWED_HOSTS, String.join(",", hosts));
  }

  private static Optional<InetSocketAddress> address(String text) {
    if (text.strip().equalsIgnoreCase("off")) return Optional.empty();
    Matcher parts = HOST_AND_PORT.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException("write HOST:PORT, such as 127.0.0.1:8161, or off");
    }
    return Optional.of(
        InetSocketAddress.createUnresolved(parts.group(1), Integer.parseInt(parts.group(2))));
  }
}
