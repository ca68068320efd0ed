#pragma once

#include "engine/formats/format.h"
#include "engine/formats/protobuf.h"

#include <map>

namespace loupe::onnx {

using protobuf::Message;

/// Makes entries of TensorProto messages. It notes where their values are, and reads none but text.
class EntryReader {
public:
    /// `file` gets the files of external data.
    EntryReader(const Input& input, Collection& file) : m_input(&input), m_file(&file) {}

    TensorEntry read(Message message);

private:
    struct Fields;

    SourcePtr externalData(const Fields& fields, std::int64_t bytes, TensorEntry& entry);
    SourcePtr storedData(const Fields& fields, std::int64_t wordSize, std::int64_t bytes, TensorEntry& entry);
    Tensor texts(const Fields& fields) const;

    const Input* m_input;
    Collection* m_file;
    std::map<std::string, OriginPtr> m_externalFiles;
};

} // namespace loupe::onnx
