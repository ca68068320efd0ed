#pragma once

#include "app/cli/command_line.h"
#include "tests/support/sample_files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

namespace loupe::testing {

/// A base for tests that run tensorloupe-cli, in their own process.
class CommandLineDriver : public QObject {
protected:
    struct Outcome {
        int status;
        QByteArray out;
        QByteArray err;

        QJsonArray records() const { return QJsonDocument::fromJson(out)["tensors"].toArray(); }

        QStringList names() const {
            QStringList list;
            for (const auto& record : records())
                list << record.toObject()["name"].toString();
            return list;
        }
    };

    Outcome run(const QStringList& arguments) const {
        std::vector<std::string> words;
        for (const QString& argument : arguments)
            words.push_back(argument.toStdString());
        const auto stream = [this](const char* name) {
            return std::unique_ptr<std::FILE, int (*)(std::FILE*)>(
                std::fopen(qPrintable(m_folder.filePath(name)), "wb"), std::fclose);
        };
        const int status = cli::runCommandLine(words, stream("out").get(), stream("err").get());
        return {status, readFile(m_folder.filePath("out")), readFile(m_folder.filePath("err"))};
    }

    QTemporaryDir m_folder;
};

} // namespace loupe::testing
