package org.dandori.internal.format.value;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;

/** Jackson's YAML parser, changed to leave every scalar as text and to tell of the anchors on scalars too. */
final class YamlTokens extends YAMLParser {
    private YamlTokens(IOContext context, int features, LoaderOptions options, Reader reader) {
        super(context, features, 0, options, null, reader);
    }

    static YamlTokens open(Source source) throws IOException {
        return (YamlTokens) new Factory().createParser(new ShortLines(source));
    }

    @Override
    protected JsonToken _decodeScalar(ScalarEvent scalar) {
        _textValue = scalar.getValue();
        return JsonToken.VALUE_STRING;
    }

    /** The anchor that the current value defines. */
    @Nullable
    String anchor() {
        return !isCurrentAlias() && _lastEvent instanceof NodeEvent node ? node.getAnchor() : null;
    }

    /** Whether the current scalar was typed without quotes. */
    boolean isBare() {
        return _lastEvent instanceof ScalarEvent scalar && scalar.isPlain();
    }

    /** A tag of the user's own, such as {@code !include}, which YAML takes off the front of the text. */
    @Nullable
    String ownTag() {
        return _lastEvent instanceof ScalarEvent scalar
                        && scalar.getTag() != null
                        && scalar.getTag().startsWith("!")
                ? scalar.getTag()
                : null;
    }

    private static final class Factory extends YAMLFactory {
        private static final long serialVersionUID = 1;

        @Override
        protected YAMLParser _createParser(Reader reader, IOContext context) {
            LoaderOptions options = new LoaderOptions();
            options.setCodePointLimit(Integer.MAX_VALUE);
            return new YamlTokens(context, _parserFeatures, options, reader);
        }
    }

    private static final class ShortLines extends FilterReader {
        private final Source source;
        private int line = 1;
        private int column;

        ShortLines(Source source) throws IOException {
            super(source.open());
            this.source = source;
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            // SnakeYAML overruns a buffer that was filled to the end with half a character.
            int count = super.read(buffer, offset, length > 1 ? length - 1 : length);
            for (int i = 0; i < count; i++) {
                char c = buffer[offset + i];
                line += c == '\n' ? 1 : 0;
                column = c == '\n' || c == '\r' ? 0 : column + 1;
                if (column > Limits.LINE_LENGTH) {
                    throw Limits.exceeded(source.at(line), "too many characters on one line", Limits.LINE_LENGTH);
                }
            }
            return count;
        }
    }
}
