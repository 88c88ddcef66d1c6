package dev.dagctl.emulator.engine.variant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.emulator.result.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Stream;
import org.duckdb.DuckDBDriver;
import org.junit.jupiter.api.Test;

class VariantTextTest {
    private final Random random = new Random(7);

    @Test
    void readsThePlainJsonOfEarlierReleases() {
        VariantValue value = VariantText.read("[7.0,1e-7,1e300,NaN,null,\"2031-01-02\",{\"a\":2.5}]");

        assertThat(VariantText.compact(value))
                .isEqualTo("[7,0.0000001,1.000000000000000e+300,NaN,null,\"2031-01-02\",{\"a\":2.5}]");
    }

    @Test
    void keepsTheStoredTags() {
        String stored =
                "['~U','~N0.12345678901234567','~F1.5','~S~','~BAB','~D2031-01-02','~T03:04:05.000000','~W2031-01-02 03:04:05.000000','~L2031-01-02 03:04:05.000000 Z','~Z2031-01-02 03:04:05.000000 +0100']"
                        .replace("~", "\uFDD0")
                        .replace('\'', '"');
        VariantValue.ArrayValue array = (VariantValue.ArrayValue) VariantText.read(stored);

        assertThat(String.join(
                        " ", array.items().stream().map(VariantValue::typeName).toList()))
                .isEqualTo(
                        "NULL_VALUE DECIMAL DOUBLE VARCHAR BINARY DATE TIME TIMESTAMP_NTZ TIMESTAMP_LTZ TIMESTAMP_TZ");
        assertThat(VariantText.stored(array)).isEqualTo(stored);
    }

    @Test
    void duckDbPassesTheStoredFormOnUnchanged() throws SQLException {
        VariantValue value = new VariantValue.ArrayValue(
                Stream.generate(() -> value(2)).limit(2000).toList());
        String stored = VariantText.stored(value);

        assertThat(VariantText.read(stored)).isEqualTo(value);
        try (Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", new Properties());
                PreparedStatement statement =
                        connection.prepareStatement("SELECT json_normalize(json_extract(?, '$'))")) {
            statement.setString(1, stored);
            try (ResultSet rows = statement.executeQuery()) {
                assertThat(rows.next()).isTrue();
                assertThat(rows.getString(1).split(",", -1)).isEqualTo(stored.split(",", -1));
            }
        }
    }

    @Test
    void keysOrderNumbersByValue() {
        List<BigDecimal> numbers =
                new ArrayList<>(Stream.generate(this::decimal).limit(2000).toList());

        numbers.sort(Comparator.comparing(number -> VariantOrder.key(new VariantValue.DecimalValue(number))));

        assertThat(numbers).isSorted();
    }

    private VariantValue value(int depth) {
        return switch (random.nextInt(depth == 0 ? 4 : 6)) {
            case 0, 1 -> VariantParser.number(decimal().toPlainString());
            case 2 -> new VariantValue.DoubleValue(Double.longBitsToDouble(random.nextLong()));
            case 3 -> new VariantValue.QuotedValue(ColumnType.Kind.TEXT, text());
            case 4 -> new VariantValue.ArrayValue(List.of(value(depth - 1), VariantValue.Keyword.UNDEFINED));
            default -> VariantValue.object(Map.of(text() + "a", value(depth - 1), text() + "b", value(depth - 1)));
        };
    }

    private BigDecimal decimal() {
        BigDecimal number = new BigDecimal(new BigInteger(random.nextInt(100), random), random.nextInt(22));
        return random.nextBoolean() ? number : number.negate();
    }

    private String text() {
        List<String> pieces = List.of("U", "\"", "\\", "/", "\n", "\u001f", "\uFDD0", "\uD83D\uDE00", "é", "");
        return pieces.get(random.nextInt(pieces.size())) + pieces.get(random.nextInt(pieces.size()));
    }
}
