// Imports. Files arrive in parts that fit a request, one file after another, and are then read as by `orrery import`.

#include <algorithm>
#include <deque>
#include <istream>
#include <sstream>

#include "core/json/checks.h"
#include "tools/cli/output/output.h"
#include "tools/cli/terminal/terminal.h"
#include "tools/samples/events.h"
#include "tools/server/explorer/api/endpoints.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t max_messages = 20;
constexpr std::uint64_t max_samples = 100'000;
constexpr std::size_t sample_tenants = 60;

/// One file of an upload.
class UploadedFile : private std::streambuf {
public:
    UploadedFile(const support::SpillFile& upload, std::uint64_t start, std::uint64_t size)
        : upload_(upload), next_(start), end_(start + size) {
        stream_.exceptions(std::ios::badbit);
    }
    std::istream& stream() { return stream_; }

private:
    int_type underflow() override {
        constexpr std::uint64_t block_size = 64 << 10;
        block_.resize(std::min(block_size, end_ - next_));
        if (block_.empty()) return traits_type::eof();
        upload_.read(std::exchange(next_, next_ + block_.size()), block_.data(), block_.size());
        setg(block_.data(), block_.data(), block_.data() + block_.size());
        return traits_type::to_int_type(block_.front());
    }

    const support::SpillFile& upload_;
    std::uint64_t next_;
    std::uint64_t end_;
    std::string block_;
    std::istream stream_{this};
};

Json load(const Call& call, const Jobs::Running& job, const std::vector<ImportSource>& sources, ImportOptions options) {
    std::vector<Json> skipped;
    options.callbacks.on_progress = [&](const LoadProgress& progress) {
        job->set_progress(progress);
        job->check_cancelled();
    };
    options.callbacks.on_skipped = [&](const Error& error) {
        if (skipped.size() < max_messages) skipped.push_back(error_json(error));
    };
    job->check_cancelled();
    const LoadResult result = call.target().container().import_items(sources, options);
    const auto readable = [](const std::string& warning) { return cli::sanitized(warning); };
    return Json::object({{"created", result.created},
                         {"replaced", result.replaced},
                         {"skipped", result.skipped},
                         {"reasons", Json::array(skipped)},
                         {"warnings", cli::json_array(result.warnings, readable)}});
}

}  // namespace

Json upload(const Call& call) {
    const std::shared_ptr<Job> job = call.state.jobs.open(call.text("job"));
    job->check_cancelled();
    support::SpillFile& file = job->upload();
    const std::uint64_t offset = file.allocate(call.payload.size());
    if (offset != call.number("offset", 0)) refuse("a part of the upload is missing: import the file again");
    file.write(offset, call.payload);
    return Json::object();
}

Json import_upload(const Call& call) {
    const Jobs::Running job(call.state.jobs, call.text("job"));
    std::deque<UploadedFile> files;
    std::vector<ImportSource> sources;
    std::uint64_t start = 0;
    for (const json::Value file :
         expect(json::view(call.arguments).member("files"), json::Type::Array, "files").elements()) {
        const Call described{call.state, call.request, json::own(file), {}};
        const std::uint64_t size = described.number("size", 0);
        if (size > job->upload().size() - start) refuse("a part of the upload is missing: import the file again");
        sources.push_back({described.text("name"), &files.emplace_back(job->upload(), start, size).stream()});
        start += size;
    }
    return load(call, job, sources, {.upsert = call.flag("upsert"), .skip_errors = call.flag("skipErrors")});
}

/// Adds the events of `orrery generate`, from the one numbered `first`.
Json import_samples(const Call& call) {
    const Jobs::Running job(call.state.jobs, call.text("job"));
    const std::uint64_t first = call.number("first", 0, UINT32_MAX);
    const std::uint64_t count = call.number("count", 0, max_samples);
    std::stringstream lines;
    for (std::uint64_t index = first; index < first + count; ++index)
        lines << samples::make_event(index, {.tenants = sample_tenants}).json << '\n';
    return load(call, job, {{"the sample", &lines}}, {.skip_errors = true});
}

Json report_progress(const Call& call) {
    const LoadProgress progress = call.state.jobs.open(call.text("job"))->progress();
    return Json::object({{"bytesRead", progress.bytes_read},
                         {"itemsRead", progress.items_read},
                         {"itemsStored", progress.items_stored}});
}

Json cancel_job(const Call& call) {
    call.state.jobs.open(call.text("job"))->cancel();
    return Json::object();
}

}  // namespace orrery::explorer
