#include "engine/formats/zarr/metadata.h"

#include "engine/formats/python/literal.h"
#include "engine/formats/zarr/fill_value.h"
#include "engine/platform/text.h"

#include <locale>
#include <map>
#include <numeric>

namespace loupe::zarr {
namespace {

using Json = simdjson::dom::element;

std::int64_t integerOr(Json object, std::string_view field, std::int64_t otherwise) {
    std::int64_t value = 0;
    return object[field].get(value) ? otherwise : value;
}

/// Of something that version 3 names. Where it has none, the thing itself stands in.
Json settingsOf(Json named) {
    Json settings;
    return named["configuration"].get(settings) ? named : settings;
}

std::string_view nameOf(Json named) {
    return named.is_string() ? named.get_string().value_unsafe() : requireText(named, "name");
}

Json requireField(Json object, std::string_view field) {
    Json value;
    if (object[field].get(value))
        fail("its metadata lack \"{}\"", field);
    return value;
}

/// Of the numbers that a filter takes or gives.
Scalar filterType(std::string_view spelling) {
    const DType type =
        (spelling.find_first_of("<>|") == 0 || spelling.size() < 4 ? NumpyType(spelling) : NumpyType::named(spelling))
            .decodable();
    if (type.byteSwapped() || type.typeClass() > TypeClass::Float)
        fail("one of its filters works on {}, which is not read", quote(spelling));
    return type.scalar();
}

Codec arithmeticOf(std::string_view name, Json settings) {
    const std::string_view decoded = requireText(settings, name == "astype" ? "decode_dtype" : "dtype");
    Codec codec{.kind = name == "delta" ? Codec::Kind::Delta : Codec::Kind::ScaleOffset,
                .stored = filterType(textOr(settings, name == "astype" ? "encode_dtype" : "astype", decoded)),
                .decoded = filterType(decoded)};
    if (isInexact(codec.decoded) && sizeOf(codec.decoded) < 4)
        fail("one of its filters works on {}, which is not read", quote(decoded));
    if (name == "fixedscaleoffset" && (settings["scale"].get(codec.scale) || settings["offset"].get(codec.offset)))
        fail("its metadata lack \"{}\"", "scale");
    return codec;
}

void addCodec(std::string_view name, Json settings, Metadata& metadata) {
    using enum Codec::Kind;
    static const std::map<std::string_view, Codec::Kind> kinds = {{"zlib", Deflate},
                                                                  {"gzip", Deflate},
                                                                  {"zstd", Zstandard},
                                                                  {"blosc", Blosc},
                                                                  {"lz4", Lz4},
                                                                  {"bz2", Bzip2},
                                                                  {"lzma", Lzma},
                                                                  {"shuffle", Shuffle},
                                                                  {"packbits", PackBits},
                                                                  {"crc32c", Crc32c},
                                                                  {"fletcher32", Fletcher32},
                                                                  {"crc32", Crc32},
                                                                  {"adler32", Adler32}};
    if (name.starts_with("numcodecs."))
        name.remove_prefix(name.find('.') + 1);
    if (name == "bitround") // It only rounds what is written.
        return;
    if (name == "delta" || name == "fixedscaleoffset" || name == "quantize" || name == "astype")
        return metadata.codecs.push_back(arithmeticOf(name, settings));
    const auto kind = kinds.find(name);
    if (kind == kinds.end())
        fail("it is encoded with {}, which is not read", quote(name));
    if (const std::string_view usual = kind->second >= Crc32 ? "start" : "end";
        textOr(settings, "location", usual) != usual || (name == "lzma" && integerOr(settings, "format", 1) == 3))
        fail("it is encoded with an unusual form of {}, which is not read", quote(name));
    requireAvailable(kind->second);
    metadata.codecs.push_back({kind->second, integerOr(settings, "elementsize", 4)});
}

void setType(Metadata& metadata, const NumpyType& type) {
    metadata.fields = {{"", type, {}}};
    metadata.itemSize = type.size;
}

void setVariableText(Metadata& metadata) {
    setType(metadata, NumpyType("|S1"));
    metadata.isVariableText = true;
}

void readVersion2(Json json, Metadata& metadata) {
    python::Heap heap; // A structured type is written as in a .npy header, but with lists.
    const std::string descr = simdjson::minify(requireField(json, "dtype"));
    if (const std::string_view name = textOr(json, "dtype", "");
        name.size() > 3 && std::islower(name[0], std::locale::classic()))
        setType(metadata, NumpyType::named(name)); // TensorStore's own, such as bfloat16.
    else
        metadata.itemSize = appendFields(metadata.fields, python::parseLiteral(descr, heap), "");
    metadata.chunk = requireSizes(json, "chunks");
    if (textOr(json, "order", "C") == "F")
        std::ranges::reverse(metadata.order);
    metadata.keySeparator = textOr(json, "dimension_separator", ".");
    if (json["filters"].is_array()) {
        for (const Json filter : requireList(json, "filters")) {
            if (const std::string_view name = requireText(filter, "id"); name == "vlen-utf8" || name == "vlen-bytes")
                setVariableText(metadata);
            else
                addCodec(name, filter, metadata);
        }
    }
    if (Json compressor; !json["compressor"].get(compressor) && !compressor.is_null())
        addCodec(requireText(compressor, "id"), compressor, metadata);
}

void readDataType(Json json, Metadata& metadata) {
    const std::string_view name = nameOf(json);
    const Json settings = settingsOf(json);
    if (name == "string" || name == "bytes" || name == "variable_length_bytes") {
        setVariableText(metadata);
    } else if (name == "fixed_length_utf32") {
        setType(metadata, NumpyType(fmt::format("<U{}", integerOr(settings, "length_bytes", 0) / 4)));
    } else if (name == "null_terminated_bytes") {
        setType(metadata, NumpyType(fmt::format("|S{}", integerOr(settings, "length_bytes", 0))));
    } else if (name == "numpy.datetime64" || name == "numpy.timedelta64") {
        const std::int64_t scale = integerOr(settings, "scale_factor", 1);
        setType(metadata,
                NumpyType(fmt::format("<{}8[{}{}]", name == "numpy.datetime64" ? 'M' : 'm',
                                      scale == 1 ? "" : std::to_string(scale), requireText(settings, "unit"))));
    } else {
        setType(metadata, NumpyType::named(name));
    }
}

bool isBigEndian(Json bytesCodec) {
    return textOr(settingsOf(bytesCodec), "endian", "little") == "big";
}

void transpose(Json settings, Metadata& metadata) {
    const Integers axes = requireSizes(settings, "order");
    if (!std::ranges::is_permutation(axes, metadata.order))
        fail("its chunks are transposed by {}, which is no order of its axes", shapeText(axes));
    const Axes before = metadata.order;
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
        metadata.order[axis] = before[axes[axis]];
}

void readSharding(Json settings, Metadata& metadata) {
    const Shape inner = requireSizes(settings, "chunk_shape");
    Sharding sharding{.chunks = metadata.chunk,
                      .order = metadata.order,
                      .indexIsFirst = textOr(settings, "index_location", "end") == "start"};
    if (metadata.sharding)
        fail("it has shards within shards, which are not read");
    if (inner.size() != metadata.order.size() || metadata.chunk.size() != inner.size())
        fail("its chunks, of shape {}, do not fit its shape", shapeText(inner));
    for (std::size_t at = 0; at < inner.size(); ++at) {
        const int axis = metadata.order[at];
        if (inner[at] == 0 || metadata.chunk[axis] == 0 || metadata.chunk[axis] % inner[at] != 0)
            fail("its chunks, of shape {}, do not fill its shards", shapeText(inner));
        sharding.chunks[axis] /= inner[at];
        metadata.chunk[axis] = inner[at];
    }
    for (const Json codec : requireList(settings, "index_codecs")) {
        if (nameOf(codec) == "bytes")
            sharding.indexIsBigEndian = isBigEndian(codec);
        else if (nameOf(codec) == "crc32c")
            sharding.indexCodecs.push_back({Codec::Kind::Crc32c});
        else
            fail("the index of its shards is encoded with {}, which is not read", quote(nameOf(codec)));
    }
    metadata.sharding = std::move(sharding);
}

void readCodecs(Json parent, Metadata& metadata) {
    bool isAfterShards = false;
    for (const Json codec : requireList(parent, "codecs")) {
        const std::string_view name = nameOf(codec);
        if (isAfterShards)
            fail("its shards are encoded whole with {}, so that no chunk can be read alone", quote(name));
        if (name == "transpose") {
            transpose(settingsOf(codec), metadata);
        } else if (name == "bytes") {
            if (std::optional<DType>& type = metadata.fields.front().type.type)
                type = type->bigEndian(isBigEndian(codec));
        } else if (name == "sharding_indexed") {
            readSharding(settingsOf(codec), metadata);
            readCodecs(settingsOf(codec), metadata);
            isAfterShards = true;
        } else if (name != "vlen-utf8" && name != "vlen-bytes") {
            addCodec(name, settingsOf(codec), metadata);
        }
    }
}

void readVersion3(Json json, Metadata& metadata) {
    readDataType(requireField(json, "data_type"), metadata);
    const Json grid = requireField(json, "chunk_grid");
    if (nameOf(grid) != "regular")
        fail("its grid of chunks is {}, and only a regular one is read", quote(nameOf(grid)));
    metadata.chunk = requireSizes(settingsOf(grid), "chunk_shape");
    const Json keys = requireField(json, "chunk_key_encoding");
    metadata.keyStart = nameOf(keys) == "v2" ? "" : "c";
    metadata.keySeparator = textOr(settingsOf(keys), "separator", metadata.keyStart.empty() ? "." : "/");
    if (simdjson::dom::array list; !json["storage_transformers"].get(list) && list.size() > 0)
        fail("it has storage transformers, which are not read");
    readCodecs(json, metadata);
}

} // namespace

void readMetadata(Json json, Metadata& metadata) {
    metadata.shape = requireSizes(json, "shape");
    metadata.order.resize(metadata.shape.size());
    std::iota(metadata.order.begin(), metadata.order.end(), 0);
    const std::int64_t version = integerOr(json, "zarr_format", 0);
    if (version != 2 && version != 3)
        fail("it is of Zarr version {}, and only versions 2 and 3 are read", version);
    (version == 2 ? readVersion2 : readVersion3)(json, metadata);
    if (metadata.keySeparator != "." && metadata.keySeparator != "/")
        fail("the names of its chunks are separated by {}, not by a point or a slash", quote(metadata.keySeparator));
    if (metadata.chunk.size() != metadata.shape.size() || elementCount(metadata.chunk) == 0) {
        if (elementCount(metadata.shape) > 0)
            fail("its chunks, of shape {}, do not fit its shape", shapeText(metadata.chunk));
        metadata.chunk = Shape(metadata.shape.size(), 1);
    }
    if (Json fill; !json["fill_value"].get(fill) && !fill.is_null())
        metadata.fill = fillValue(fill, metadata);
}

} // namespace loupe::zarr
