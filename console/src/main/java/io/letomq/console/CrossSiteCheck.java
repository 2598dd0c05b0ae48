package io.letomq.console;

import io.letomq.core.settings.Settings;
import io.netty.util.NetUtil;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Keeps other web sites from using an operator's browser against the broker. */
final class CrossSiteCheck {
  private final Set<String> names = new HashSet<>(Set.of("localhost"));

  CrossSiteCheck(Settings http) {
    names.addAll(http.get(HttpSettings.ALLOWED_HOSTS));
    http.get(HttpSettings.BIND)
        .ifPresent(bind -> names.add(bind.getHostString().toLowerCase(Locale.ROOT)));
  }

  /** A foreign site can point its own name at this machine, but it cannot become an IP address. */
  boolean knowsHost(Request request) {
    String host = authority(request).replaceFirst(":\\d+$", "");
    return names.contains(host)
        || NetUtil.isValidIpV4Address(host)
        || NetUtil.isValidIpV6Address(host);
  }

  Request check(Request request) {
    if (!knowsHost(request))
      throw new HttpError(
          403,
          "This broker does not answer to the name in the Host header. Add it to http.allowed-hosts.");
    if (request.changes() && isForeign(request, authority(request)))
      throw new HttpError(
          403,
          "A page of another origin cannot change anything here. Use the broker's own console.");
    return request;
  }

  private static String authority(Request request) {
    return request.headers().get("host", "").toLowerCase(Locale.ROOT);
  }

  /** A script sends neither header. */
  private static boolean isForeign(Request request, String authority) {
    String origin = request.headers().get("origin");
    return !request.headers().get("sec-fetch-site", "same-origin").equals("same-origin")
        || (origin != null
            && !origin.equalsIgnoreCase("http://" + authority)
            && !origin.equalsIgnoreCase("https://" + authority));
  }
}
