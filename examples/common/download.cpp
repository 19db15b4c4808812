#include "common/download.h"

#include <curl/curl.h>
#include <tensel/tensel.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <print>

namespace example {
namespace {

namespace fs = std::filesystem;

/// A terminal gets one line that counts up, and a log a line for each tenth.
struct Progress {
  static int report(void* context, curl_off_t total, curl_off_t done, curl_off_t /*upload_total*/,
                    curl_off_t /*uploaded*/) {
    auto& self = *static_cast<Progress*>(context);
    if (total < 10'000'000) return 0;
    const int percent = static_cast<int>(100 * done / total);
    if (percent < self.next_percent) return 0;
    const bool terminal = isatty(STDERR_FILENO) != 0;
    self.next_percent = terminal ? percent + 1 : percent / 10 * 10 + 10;
    std::print(stderr, "  {:3}% of {:.1f} MB{}", percent, static_cast<double>(total) / 1e6,
               terminal && percent < 100 ? '\r' : '\n');
    return 0;
  }

  int next_percent = 0;
};

/// Returns what went wrong, or nothing.
std::string transfer(const std::string& url, std::FILE* file) {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  char reason[CURL_ERROR_SIZE] = "";
  Progress progress;
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, file);
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, reason);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 300L);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, Progress::report);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, &progress);
  const CURLcode code = curl_easy_perform(curl.get());
  if (code == CURLE_OK) return "";
  return reason[0] != '\0' ? reason : curl_easy_strerror(code);
}

}  // namespace

void download(const std::string& url, const fs::path& path) {
  std::println(stderr, "Downloading {}", url);
  fs::create_directories(path.parent_path());
  const std::string partial = tensel::str(path.string(), ".", getpid(), ".part");
  std::FILE* file = std::fopen(partial.c_str(), "wb");
  TENSEL_CHECK(file != nullptr, "cannot write ", partial, ": ", std::strerror(errno));
  std::string failure = transfer(url, file);
  if (std::fclose(file) != 0) failure = std::strerror(errno);
  if (!failure.empty()) {
    fs::remove(partial);
    TENSEL_FAIL("cannot download ", url, ": ", failure,
                "\nCheck the name and the network, or give --model a folder that holds the files.");
  }
  fs::rename(partial, path);
}

}  // namespace example
