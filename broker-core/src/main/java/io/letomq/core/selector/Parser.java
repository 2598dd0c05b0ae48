package io.letomq.core.selector;

import io.letomq.core.selector.Token.Category;
import io.letomq.core.settings.Limit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses one selector by recursive descent, with one method for each level of precedence. */
final class Parser {

  /** Bounds how often one selector may read a long value. See {@link LikePattern#cost}. */
  private static final int MAX_LIKE_COST = 256;

  private enum DataType {
    CONDITION,
    NUMBER,
    STRING,
    /** A name, whose type only a message can tell. */
    ANY
  }

  private record Typed(DataType type, Token start, Expression expression) {
    Expression as(DataType wanted) {
      if (type == wanted || type == DataType.ANY) return expression;
      throw start.refusal(
          "expected a %s but found a %s".formatted(wanted, type).toLowerCase(Locale.ROOT));
    }
  }

  private final Lexer lexer;
  private final Limit depthLimit;
  private Token next;
  private int depth;
  private int likeCost;

  Parser(String text, Limit depthLimit) {
    this.depthLimit = depthLimit;
    lexer = new Lexer(text);
    next = lexer.next();
  }

  Expression selector() {
    Typed whole = disjunction();
    if (next.category() != Category.END) throw next.insteadOf("an operator or the end");
    return whole.as(DataType.CONDITION);
  }

  private Typed disjunction() {
    return logical("OR", this::conjunction, Logic::or);
  }

  private Typed conjunction() {
    return logical("AND", this::negation, Logic::and);
  }

  private Typed logical(
      String keyword, Supplier<Typed> operand, Function<List<Expression>, Expression> join) {
    Typed first = operand.get();
    if (!next.is(keyword)) return first;
    List<Expression> operands = new ArrayList<>(List.of(first.as(DataType.CONDITION)));
    while (accept(keyword)) operands.add(operand.get().as(DataType.CONDITION));
    return new Typed(DataType.CONDITION, first.start(), join.apply(operands));
  }

  private Typed negation() {
    Token start = next;
    if (!accept("NOT")) return predicate();
    return new Typed(
        DataType.CONDITION, start, Logic.not(nested(this::negation).as(DataType.CONDITION)));
  }

  private Typed predicate() {
    Typed left = sum();
    Expression test = testOf(left);
    return test == null ? left : new Typed(DataType.CONDITION, left.start(), test);
  }

  private @Nullable Expression testOf(Typed left) {
    Comparison comparison = Comparison.of(next);
    if (comparison != null) {
      advance();
      return compare(left, comparison, sum());
    }
    if (accept("IS")) {
      boolean negated = accept("NOT");
      expect("NULL");
      Expression value = left.expression();
      return fields -> (value.evaluate(fields) == null) != negated;
    }
    boolean negated = accept("NOT");
    if (accept("BETWEEN")) return between(left, negated);
    Predicate<String> test = accept("IN") ? list() : accept("LIKE") ? like() : null;
    if (test == null) {
      if (negated) throw next.insteadOf("BETWEEN, IN or LIKE");
      return null;
    }
    Expression matches = Logic.onText(left.as(DataType.STRING), test);
    return negated ? Logic.not(matches) : matches;
  }

  private Expression compare(Typed left, Comparison comparison, Typed right) {
    Expression a = comparison.orders() ? numeric(left) : left.expression();
    Expression b = comparison.orders() ? numeric(right) : right.expression();
    boolean convertsStrings = lexer.convertsStrings();
    return fields -> comparison.test(a.evaluate(fields), b.evaluate(fields), convertsStrings);
  }

  private Expression between(Typed value, boolean negated) {
    Expression low = compare(value, negated ? Comparison.LESS : Comparison.AT_LEAST, sum());
    expect("AND");
    Expression high = compare(value, negated ? Comparison.GREATER : Comparison.AT_MOST, sum());
    return negated ? Logic.or(List.of(low, high)) : Logic.and(List.of(low, high));
  }

  private Predicate<String> list() {
    Set<String> members = new HashSet<>();
    expect("(");
    do members.add(string().text());
    while (accept(","));
    expect(")");
    return members::contains;
  }

  private Predicate<String> like() {
    Token text = string();
    int escape = LikePattern.NO_ESCAPE;
    if (accept("ESCAPE")) {
      Token given = string();
      if (given.text().codePoints().count() != 1) throw given.insteadOf("one escape character");
      escape = given.text().codePointAt(0);
    }
    LikePattern pattern = new LikePattern(text, escape);
    likeCost += pattern.cost();
    if (likeCost > MAX_LIKE_COST) {
      throw text.refusal(
          "its LIKE patterns search for more than "
              + MAX_LIKE_COST
              + " pieces of text; use fewer % signs");
    }
    return pattern::matches;
  }

  private Typed sum() {
    return arithmetic("+-", this::product);
  }

  private Typed product() {
    return arithmetic("*/%", this::signed);
  }

  private Typed arithmetic(String symbols, Supplier<Typed> operand) {
    Typed first = operand.get();
    if (!isNextOneOf(symbols)) return first;
    Expression start = numeric(first);
    record Operation(char operator, Expression operand) {}
    List<Operation> steps = new ArrayList<>();
    while (isNextOneOf(symbols))
      steps.add(new Operation(advance().text().charAt(0), numeric(operand.get())));
    return new Typed(
        DataType.NUMBER,
        first.start(),
        fields -> {
          Object value = start.evaluate(fields);
          for (Operation step : steps)
            value = Numbers.calculate(value, step.operator(), step.operand().evaluate(fields));
          return value;
        });
  }

  private Typed signed() {
    if (!isNextOneOf("+-")) return primary();
    Token sign = advance();
    if (next.category() == Category.NUMBER)
      return constant(DataType.NUMBER, sign, Numbers.literal(advance(), sign.is("-")));
    Expression operand = numeric(nested(this::signed));
    Long factor = sign.is("-") ? -1L : 1L;
    return new Typed(
        DataType.NUMBER, sign, fields -> Numbers.calculate(factor, '*', operand.evaluate(fields)));
  }

  private Typed primary() {
    Token token = advance();
    if (token.category() == Category.STRING) return constant(DataType.STRING, token, token.text());
    if (token.category() == Category.NUMBER)
      return constant(DataType.NUMBER, token, Numbers.literal(token, false));
    if (token.category() == Category.NAME) return name(token);
    if (token.is("TRUE") || token.is("FALSE"))
      return constant(DataType.CONDITION, token, token.is("TRUE"));
    if (token.is("NULL")) throw token.refusal("NULL is not a value; write IS NULL or IS NOT NULL");
    if (!token.is("(")) throw token.insteadOf("a name, a value or '('");
    Typed inner = nested(this::disjunction);
    expect(")");
    return inner;
  }

  private Typed name(Token token) {
    boolean readsBody =
        token.text().equalsIgnoreCase("XPATH") || token.text().equalsIgnoreCase("XQUERY");
    if (readsBody && next.category() == Category.STRING) {
      throw token.refusal(
          token.text()
              + " is not supported, because selectors never read a body; send the value as a property");
    }
    return new Typed(DataType.ANY, token, Identifiers.resolve(token.text()));
  }

  private Expression numeric(Typed operand) {
    if (!lexer.convertsStrings()) return operand.as(DataType.NUMBER);
    Expression source =
        operand.type() == DataType.STRING ? operand.expression() : operand.as(DataType.NUMBER);
    return fields -> {
      Object value = source.evaluate(fields);
      return value instanceof String text ? Numbers.fromProperty(text) : value;
    };
  }

  private static Typed constant(DataType type, Token start, Object value) {
    return new Typed(type, start, fields -> value);
  }

  private Typed nested(Supplier<Typed> rule) {
    if (depthLimit.isPassedBy(++depth)) throw next.refusal(depthLimit.refusal());
    Typed result = rule.get();
    depth--;
    return result;
  }

  private boolean isNextOneOf(String symbols) {
    return next.category() == Category.SYMBOL && symbols.indexOf(next.text().charAt(0)) >= 0;
  }

  private Token string() {
    if (next.category() != Category.STRING) throw next.insteadOf("a string in single quotes");
    return advance();
  }

  private void expect(String symbol) {
    if (!accept(symbol)) throw next.insteadOf("'" + symbol + "'");
  }

  private boolean accept(String symbol) {
    if (!next.is(symbol)) return false;
    advance();
    return true;
  }

  private Token advance() {
    Token taken = next;
    next = lexer.next();
    return taken;
  }
}
