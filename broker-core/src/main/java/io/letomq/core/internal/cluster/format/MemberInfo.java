package io.letomq.core.internal.cluster.format;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import java.util.List;
import java.util.UUID;

/**
 * What a member says about itself, apart from its queues. This form is stored, and crosses links.
 *
 * @param address its advertised host:port, or empty
 */
public record MemberInfo(
    String name, String address, List<String> standbys, boolean tls, List<Neighbour> links) {
  public static final MemberInfo UNKNOWN = new MemberInfo("", "", List.of(), false, List.of());

  /** Its link to a neighbour, and the address that the neighbour advertises. */
  public record Neighbour(UUID to, boolean up, String address) {}

  public static MemberInfo read(BinaryReader in) {
    return new MemberInfo(
        in.text(),
        in.text(),
        in.listOf(in::text),
        in.flag(),
        in.listOf(() -> new Neighbour(in.id(), in.flag(), in.text())));
  }

  public BinaryWriter writeTo(BinaryWriter out) {
    out.text(name).text(address).listOf(standbys, out::text).flag(tls);
    return out.listOf(links, link -> out.id(link.to()).flag(link.up()).text(link.address()));
  }
}
