package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.failure.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;
import org.w3c.dom.Text;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Reads Artemis's XML files. It follows includes of local files, and reads no entity and no URL.
 */
final class XmlFiles {
  private static final String XINCLUDE = "http://www.w3.org/2001/XInclude";
  private static final int MAX_DEPTH = 64;
  private static final int MAX_FILES = 10_000;

  private final Path instance;
  private final UnaryOperator<String> variables;
  private final Report report;
  private int filesRead;

  XmlFiles(Path instance, UnaryOperator<String> variables, Report report) {
    this.instance = instance;
    this.variables = variables;
    this.report = report;
  }

  /** A missing file is an empty element. */
  XmlElement read(Path file) throws IOException {
    if (!Files.exists(file))
      return new XmlElement("", "", new TreeMap<>(), List.of(), "", variables, report);
    return convert(parse(file), file, String.valueOf(file.getFileName()), 0);
  }

  private XmlElement convert(Element element, Path file, String path, int depth)
      throws IOException {
    if (depth > MAX_DEPTH) {
      throw CommandException.usage(
          file + " nests deeper than " + MAX_DEPTH + " levels. See whether it includes itself.");
    }
    List<XmlElement> children = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    for (Node node = element.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Text piece) text.append(piece.getData());
      if (!(node instanceof Element written)) continue;
      boolean isInclude = XINCLUDE.equals(written.getNamespaceURI());
      Path source = isInclude ? includedFile(written, file) : file;
      Element child = isInclude ? parse(source) : written;
      children.add(convert(child, source, pathOf(child, path), depth + 1));
    }
    String name = element.getLocalName();
    return new XmlElement(
        name, path, attributes(element), children, text.toString(), variables, report);
  }

  private static String pathOf(Element element, String parentPath) {
    if (element.getLocalName().equals("core")) return parentPath;
    String path = parentPath + " " + element.getLocalName();
    for (String key : List.of("name", "match", "type", "key"))
      if (!element.getAttribute(key).isEmpty()) return path + "[" + element.getAttribute(key) + "]";
    return path;
  }

  private static Map<String, String> attributes(Element element) {
    Map<String, String> attributes = new TreeMap<>();
    NamedNodeMap all = element.getAttributes();
    for (int i = 0; i < all.getLength(); i++) {
      // Those with a namespace are XML's own: xmlns and schemaLocation.
      if (all.item(i).getNamespaceURI() == null)
        attributes.put(all.item(i).getNodeName(), all.item(i).getNodeValue());
    }
    return attributes;
  }

  private Path includedFile(Element include, Path from) {
    String href = variables.apply(include.getAttribute("href")).replaceFirst("^file:/*(?=/)", "");
    if (href.isEmpty()
        || href.contains("://")
        || include.hasAttribute("xpointer")
        || include.getAttribute("parse").equals("text")) {
      throw CommandException.usage(
          "%s includes '%s', but only a whole XML file on this machine can be included. Put its content in place."
              .formatted(from, href));
    }
    // Artemis itself starts a relative path at its working folder.
    Path sibling = from.resolveSibling(href);
    return Files.exists(sibling) || !Files.exists(instance.resolve(href))
        ? sibling
        : instance.resolve(href);
  }

  private Element parse(Path file) throws IOException {
    if (++filesRead > MAX_FILES)
      throw CommandException.usage(
          "More than " + MAX_FILES + " files are included. Join some of them.");
    try (InputStream in = Files.newInputStream(file)) {
      return parser().parse(in).getDocumentElement();
    } catch (SAXException malformed) {
      String where =
          malformed instanceof SAXParseException at ? ", line " + at.getLineNumber() : "";
      String reason = String.valueOf(malformed.getMessage());
      throw CommandException.usage(file + where + ": " + explained(reason));
    }
  }

  /** Says in a user's words what the parser's own messages leave obscure. */
  private static String explained(String reason) {
    if (reason.contains("DOCTYPE")) {
      return "a DOCTYPE and its entities are never read. Use xi:include instead.";
    }
    if (reason.contains("[xX][mM][lL]")) {
      return "something stands before <?xml, perhaps a blank line. Remove it.";
    }
    if (reason.contains("UTF-8 sequence") || reason.contains("prolog")) {
      return "it does not start with XML, or is not in the encoding that its first line names."
          + " Save it as UTF-8, with nothing before <?xml.";
    }
    return reason + " Correct the XML.";
  }

  private static DocumentBuilder parser() {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      DocumentBuilder parser = factory.newDocumentBuilder();
      // The default handler also prints each error.
      parser.setErrorHandler(new DefaultHandler());
      return parser;
    } catch (ParserConfigurationException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
