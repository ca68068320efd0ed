#include "tests/support/sample_files.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <numeric>
#include <random>

namespace loupe::testing {
namespace {

template <typename T>
QByteArray bytesOf(std::span<T> values) {
    return {reinterpret_cast<const char*>(values.data()), static_cast<qsizetype>(values.size_bytes())};
}

void require(bool succeeded, const QFile& file) {
    if (!succeeded)
        qFatal("%s: %s", qPrintable(file.fileName()), qPrintable(file.errorString()));
}

} // namespace

NamedValues counting(std::string name, Shape shape) {
    std::vector<float> values(elementCount(shape));
    std::iota(values.begin(), values.end(), 0.0F);
    return {std::move(name), std::move(shape), std::move(values)};
}

NamedValues noise(std::string name, Shape shape, unsigned seed) {
    NamedValues made = counting(std::move(name), std::move(shape));
    std::mt19937 draws(seed);
    std::normal_distribution<float> normal;
    std::ranges::generate(made.values, [&] { return normal(draws); });
    return made;
}

QString writeStored(const QString& path, const std::vector<StoredTensor>& tensors) {
    QJsonObject header;
    QByteArray data;
    for (const StoredTensor& tensor : tensors) {
        QJsonArray shape;
        for (const std::int64_t length : tensor.shape)
            shape.append(static_cast<qint64>(length));
        header[QString::fromStdString(tensor.name)] =
            QJsonObject{{"dtype", tensor.type},
                        {"shape", shape},
                        {"data_offsets", QJsonArray{data.size(), data.size() + tensor.bytes.size()}}};
        data += tensor.bytes;
    }
    return writeRawSafetensors(path, QJsonDocument(header).toJson(QJsonDocument::Compact), data);
}

QByteArray readFile(const QString& path) {
    QFile file(path);
    require(file.open(QFile::ReadOnly), file);
    return file.readAll();
}

QString writeFile(const QString& path, const QByteArray& contents) {
    QFile file(path);
    require(file.open(QFile::WriteOnly) && file.write(contents) == contents.size(), file);
    return path;
}

QString writeRawSafetensors(const QString& path, const QByteArray& header, const QByteArray& data) {
    const std::int64_t size = header.size();
    return writeFile(path, bytesOf(std::span(&size, 1)) + header + data);
}

QString writeSafetensors(const QString& path, const std::vector<NamedValues>& tensors) {
    QByteArrayList entries;
    QByteArray data;
    for (const NamedValues& tensor : tensors) {
        const qsizetype begin = data.size();
        data += bytesOf(std::span(tensor.values));
        QJsonArray shape;
        for (const std::int64_t length : tensor.shape)
            shape << qint64{length};
        const QJsonObject entry{{"dtype", "F32"}, {"shape", shape}, {"data_offsets", QJsonArray{begin, data.size()}}};
        const QByteArray alone =
            QJsonDocument(QJsonObject{{QString::fromStdString(tensor.name), entry}}).toJson(QJsonDocument::Compact);
        entries << alone.mid(1).chopped(1);
    }
    return writeRawSafetensors(path, '{' + entries.join(',') + '}', data);
}

QByteArray npyHeader(const QByteArray& literal) {
    const auto size = static_cast<std::uint16_t>((literal.size() + 10) / 64 * 64 + 54);
    return QByteArray("\x93NUMPY\x01\x00", 8) + bytesOf(std::span(&size, 1)) + literal.leftJustified(size - 1) + '\n';
}

QString writeNpy(const QString& path, std::int64_t rows, std::int64_t columns,
                 const std::function<void(std::int64_t, std::span<float>)>& fill) {
    QFile file(path);
    require(file.open(QFile::WriteOnly), file);
    file.write(npyHeader(
        QString("{'descr': '<f4', 'fortran_order': False, 'shape': (%1, %2), }").arg(rows).arg(columns).toLatin1()));
    std::vector<float> values(columns);
    for (std::int64_t row = 0; row < rows; ++row) {
        fill(row, values);
        require(file.write(bytesOf(std::span(values))) == 4 * columns, file);
    }
    return path;
}

QString fixture(const QString& name) {
    return LOUPE_SOURCE_DIR "/tests/fixtures/" + name;
}

} // namespace loupe::testing
