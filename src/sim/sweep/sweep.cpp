#include <atomic>
#include <future>
#include <thread>

#include <weft/sweep.hpp>
#include <weft/threads.hpp>
#include "sim/sweep/messenger.hpp"
#include "sim/sweep/record.hpp"
#include "sim/sweep/summary.hpp"

namespace weft {
namespace {

// Hands in a finished point, if there is one, and gets the next to run. Null means none, either way.
using Exchange = std::function<Json(const Json& finished)>;

void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

void run_points(const Study& study, const Identities& identities, const Exchange& exchange) {
  PointRunner runner(study);
  std::atomic<bool> failed = false;
  parallel_for(thread_count(), [&](std::size_t) {
    try {
      for (Json next = exchange({}); !next.is_null() && !failed;) {
        const auto point = next.get<std::size_t>();
        if (point >= study.points.size()) throw InputError("the ranks have read different study files");
        next = exchange(
            {{"point", point}, {"record", {{"identity", identities.of(point)}, {"result", runner.run(point)}}}});
      }
    } catch (...) {
      failed = true;
      throw;
    }
  });
}

void follow(const Study& study, const Identities& identities, Messenger& ranks) {
  std::mutex talking;
  run_points(study, identities, [&](const Json& finished) {
    const std::scoped_lock lock(talking);
    ranks.send(0, json_text(finished));
    for (;; pause_briefly()) {
      if (const auto answer = ranks.receive()) return Json::parse(answer->text);
    }
  });
  ranks.send(0, "");
}

void lead(const Study& study, const Identities& identities, SweepStore& store, const SweepJob& job, Messenger* ranks) {
  const std::vector<std::size_t> missing = store.missing();
  std::size_t started = 0;
  std::size_t done = study.points.size() - missing.size();
  std::atomic<bool> failed = false;
  std::mutex booking;
  job.progress(done, study.points.size());
  const Exchange exchange = [&](const Json& finished) {
    const std::scoped_lock lock(booking);
    if (!finished.is_null()) {
      store.save(finished.at("point").get<std::size_t>(), Json::parse(json_text(finished.at("record"))));
      job.progress(++done, study.points.size());
    }
    return started < missing.size() && !failed ? Json(missing[started++]) : Json();
  };
  const auto stopping_the_other = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      failed = true;
      throw;
    }
  };
  const auto serve_ranks = [&] {
    for (int working = ranks == nullptr ? 0 : ranks->size() - 1; working > 0 && !failed;) {
      const auto message = ranks->receive();
      if (!message) {
        pause_briefly();
      } else if (message->text.empty()) {
        --working;
      } else {
        ranks->send(message->from, exchange(Json::parse(message->text)).dump());
      }
    }
  };
  std::future<void> server = std::async(std::launch::async, [&] { stopping_the_other(serve_ranks); });
  stopping_the_other([&] { run_points(study, identities, exchange); });
  server.get();
}

}  // namespace

std::optional<Document> run_sweep(const SweepJob& job) try {
  const Study study = read_study(job.study, job.text);
  const std::unique_ptr<Messenger> ranks = join_ranks();
  const Identities identities(study, job.build);
  if (ranks && ranks->rank() != 0) {
    follow(study, identities, *ranks);
    ranks->finish();
    return std::nullopt;
  }
  SweepStore store(job.folder, study, identities);
  lead(study, identities, store, job, ranks.get());

  const std::vector<Panel> panels = summarise_study(store.records());
  const Json rows = flat_rows(store.records());
  Document result = study_document(study, panels, rows);
  for (const auto& file : {std::pair("results.csv", csv_text(rows)),
                           {"results.json", to_json(result)},
                           {"report.html", to_html(result)},
                           {"curves.svg", study_svg(panels)}})
    replace_file(job.folder / file.first, [&](Output& out) { out.write(file.second); });
  if (ranks) ranks->finish();
  return result;
} catch (const Json::exception&) {
  throw InputError(
      printable((job.folder / "points").string()) +
      ": a point lacks a value or has one of the wrong type; remove any that were edited, to have them made again");
}

}  // namespace weft
