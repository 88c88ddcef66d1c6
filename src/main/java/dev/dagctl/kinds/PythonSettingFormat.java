package dev.dagctl.kinds;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.kinds.property.QualifiedNameFormat;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Optional;

/**
 * Formats for a Python routine's optional settings, such as its artifact repository. A definition that omits one keeps
 * the existing value, so "not set" must be an explicit value for a rollback to remove it.
 */
enum PythonSettingFormat implements ValueFormat {
    AGGREGATE("false") {
        @Override
        public Optional<PropertyValue> fromYaml(String written) {
            return Optional.of(PropertyValue.exactly(
                    String.valueOf(ValueFormats.FLAG.fromYaml(written).isPresent())));
        }

        @Override
        public Optional<PropertyValue> fromShow(String reported) {
            return reported.isEmpty()
                    ? Optional.empty()
                    : Optional.of(PropertyValue.exactly(
                            String.valueOf(ValueFormats.FLAG.fromShow(reported).isPresent())));
        }

        @Override
        public Sql toSql(PropertyValue value) {
            return Sql.of("AGGREGATE");
        }

        @Override
        public List<String> choices() {
            return List.of("true", "false");
        }
    },
    REPOSITORY("(default)") {
        @Override
        public String qualify(String written, SchemaName schema) {
            return QualifiedNameFormat.OBJECT.qualify(written, schema);
        }

        @Override
        public Optional<PropertyValue> fromShow(String reported) {
            return QualifiedNameFormat.OBJECT.fromShow(reported);
        }

        @Override
        public Sql toSql(PropertyValue value) {
            try {
                return Sql.name(QualifiedName.parse(value.text()));
            } catch (InvalidTextException unknownFormat) {
                return Sql.literal(value.text());
            }
        }
    };

    private final String unset;

    PythonSettingFormat(String unset) {
        this.unset = unset;
    }

    PropertyValue unset() {
        return PropertyValue.exactly(unset);
    }

    @Override
    public boolean isUnset(PropertyValue value) {
        return value.equals(unset());
    }
}
