package io.letomq.migrations.artemis;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Walks through an export's elements. Whatever is wrong with them is an IOException. */
final class ExportCursor {
  /** The first of 32 code points that Unicode leaves to a program's internal use. */
  private static final char STAND_IN = '\uFDD0';

  private static final char FIRST_PRINTABLE = ' ';
  private static final int TEXT_PIECE_CHARACTERS = 64 * 1024;

  private interface ParserStep<T> {
    T run() throws XMLStreamException;
  }

  private final XMLStreamReader xml;

  ExportCursor(Reader text) throws IOException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    // A large AMQP message is one CDATA section.
    factory.setProperty("jdk.xml.cdataChunkSize", TEXT_PIECE_CHARACTERS);
    // With no DTD these count only the likes of &amp;, which a long export has without limit.
    factory.setProperty("jdk.xml.totalEntitySizeLimit", 0);
    factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", 0);
    xml = parse(() -> factory.createXMLStreamReader(new ControlCharacterGuard(text)));
  }

  int line() {
    return xml.getLocation().getLineNumber();
  }

  /** Enters the next child, which must have this name. */
  void enter(String name) throws IOException {
    if (!enterIfAny(name)) throw new IOException("<" + name + "> is missing");
  }

  /** The same, but false if the present element ends instead. */
  boolean enterIfAny(String name) throws IOException {
    String found = nextChild();
    if (found != null && !found.equals(name))
      throw new IOException("expected <" + name + "> but found <" + found + ">");
    return found != null;
  }

  /** Enters the next child and returns its name, or leaves the present element and returns null. */
  @Nullable String nextChild() throws IOException {
    return parse(xml::nextTag) == XMLStreamConstants.START_ELEMENT ? xml.getLocalName() : null;
  }

  /** Leaves an element that must have no more children. */
  void leave() throws IOException {
    String child = nextChild();
    if (child != null) throw new IOException("<" + child + "> is not expected here");
  }

  /** The next piece of the present element's text, or null on leaving it. */
  @Nullable String nextText() throws IOException {
    if (parse(xml::next) == XMLStreamConstants.END_ELEMENT) return null;
    if (!xml.isCharacters()) throw new IOException("a body holds something other than text");
    return xml.getText();
  }

  /** Fails if anything follows the root element, as when two exports were joined. */
  void finish() throws IOException {
    while (parse(xml::hasNext)) parse(xml::next);
  }

  String attribute(String name) throws IOException {
    String value = optionalAttribute(name);
    if (value == null) throw new IOException("<" + xml.getLocalName() + "> has no " + name);
    return value;
  }

  @Nullable String optionalAttribute(String name) {
    String guarded = xml.getAttributeValue(null, name);
    if (guarded == null) return null;
    char[] characters = guarded.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      if (isStandIn(characters[i])) characters[i] = (char) (characters[i] - STAND_IN);
    }
    return new String(characters);
  }

  private static boolean isStandIn(char character) {
    return character >= STAND_IN && character < STAND_IN + FIRST_PRINTABLE;
  }

  private static <T> T parse(ParserStep<T> step) throws IOException {
    try {
      return step.run();
    } catch (XMLStreamException malformed) {
      String reason =
          String.valueOf(malformed.getMessage()).replaceFirst("(?s)^ParseError.*?Message: ", "");
      throw new IOException("the XML is damaged or cut short (" + reason.strip() + ")", malformed);
    }
  }

  /**
   * Artemis writes control characters into attributes as they are. A parser would turn a line break
   * or a tab into a space and refuse the others, so they pass it as stand-ins.
   */
  private static final class ControlCharacterGuard extends FilterReader {
    private boolean inQuotes;

    ControlCharacterGuard(Reader text) {
      super(text);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      int count = super.read(buffer, offset, length);
      for (int i = offset; i < offset + count; i++) {
        char character = buffer[i];
        if (character == '"') inQuotes = !inQuotes;
        else if (inQuotes && character < FIRST_PRINTABLE) buffer[i] = (char) (STAND_IN + character);
        else if (!inQuotes && character == '\uFEFF') buffer[i] = ' ';
        else if (isStandIn(character))
          throw new IOException("U+%04X is not a character".formatted((int) character));
      }
      return count;
    }
  }
}
