package io.letomq.journal.internal.disk;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The journal's files, by kind and in the order of their numbers. Any other file in the folder is
 * left alone.
 */
public record JournalFiles(
    boolean hasIdentity,
    NavigableSet<Long> segments,
    NavigableSet<Long> summaries,
    NavigableSet<Long> spares) {
  private static final Pattern NUMBERED =
      Pattern.compile("([0-7][0-9a-f]{15})\\.(segment|summary|spare)");

  public static JournalFiles of(Disk disk) throws IOException {
    List<String> names = disk.names();
    var listing =
        new JournalFiles(
            names.contains(IdentityFile.FILE_NAME),
            new TreeSet<>(),
            new TreeSet<>(),
            new TreeSet<>());
    for (String name : names) {
      Matcher parts = NUMBERED.matcher(name);
      if (!parts.matches()) continue;
      Set<Long> kind =
          switch (parts.group(2)) {
            case "segment" -> listing.segments;
            case "summary" -> listing.summaries;
            default -> listing.spares;
          };
      kind.add(HexFormat.fromHexDigitsToLong(parts.group(1)));
    }
    return listing;
  }

  public static String segmentName(long base) {
    return HexFormat.of().toHexDigits(base) + ".segment";
  }

  public static String summaryName(long base) {
    return HexFormat.of().toHexDigits(base) + ".summary";
  }

  public static String spareName(long number) {
    return HexFormat.of().toHexDigits(number) + ".spare";
  }

  public boolean isBlank() {
    return !hasIdentity && segments.isEmpty();
  }
}
