// tests/python/test_files.py holds the checks against NumPy, safetensors and PyTorch themselves.
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/support.h"

namespace tensel::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class Files : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "tensel fïles 世界 XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
  }
  void TearDown() override { fs::remove_all(folder); }

  fs::path write(const std::string& bytes) const {
    std::ofstream(folder / "written", std::ios::binary) << bytes;
    return folder / "written";
  }
  fs::path write_safetensors(const std::string& header, const std::string& data) const {
    return write(static_cast<char>(header.size()) + std::string(7, '\0') + header + data);
  }
  int64_t file_count() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder;
};

void expect_same(const Tensor& actual, const Tensor& expected) {
  EXPECT_EQ(actual.dtype(), expected.dtype());
  EXPECT_TRUE(holds(actual, expected.sizes(), values_of(expected)));
}

TEST_F(Files, RoundTripEveryDtypeAndLayout) {
  for (const ScalarType dtype : kDtypes) {
    const Tensor matrix = arange(15).to(dtype).view({3, 5});
    const TensorMap saved = {{"matrix", matrix},
                             {"odd", ones({3}, kByte)},
                             {"a/ü", matrix.t()},
                             {"", matrix[1][2]},
                             {"empty", matrix.slice(1, 0, 0)}};
    for (const char* name : {"t.safetensors", "t.npz"}) {
      if (dtype == kBFloat16 && name == "t.npz"s) continue;
      save_tensors(saved, folder / name);
      for (const bool mmap : {false, true}) {
        const TensorMap loaded = load_tensors(folder / name, {.mmap = mmap});
        ASSERT_EQ(loaded.size(), saved.size());
        for (const auto& [key, tensor] : saved) expect_same(loaded.at(key), tensor);
      }
    }
    if (dtype == kBFloat16) continue;
    save(matrix.t(), (folder / "t.npy").string());
    expect_same(load((folder / "t.npy").c_str()), matrix.t());
  }
}

TEST_F(Files, SafetensorsKeepMetadata) {
  const Metadata metadata = {{"format", "pt"}, {"é", "\"\n"}};
  save_safetensors({{"a", arange(2)}}, folder / "weights", metadata);
  EXPECT_EQ(load_metadata(folder / "weights"), metadata);
  EXPECT_TRUE(holds(load_safetensors(folder / "weights").at("a"), {2}, {0, 1}));
}

TEST_F(Files, LargeStridedTensorsGoInPieces) {
  const Tensor large = arange(1201 * 1001, kInt).view({1, 1201, 1001}).mT();
  for (const char* name : {"t.safetensors", "t.npz"}) {
    save_tensors({{"a", ones({3}, kBool)}, {"b", large}}, folder / name);
    EXPECT_TRUE(load_tensors(folder / name).at("b").eq(large).all().item<bool>());
  }
}

TEST_F(Files, ReadsBigEndianFortranOrder) {
  const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2), }\n";
  const fs::path path = write("\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header +
                              "\0\1\0\2\1\0\xff\xff"s);
  EXPECT_TRUE(holds(load(path, {.mmap = true}), {2, 2}, {1, 256, 2, -1}));
}

TEST_F(Files, LoadedTensorsAndTheirFileAreIndependent) {
  const fs::path path = folder / "t.npy";
  for (const bool mmap : {false, true}) {
    save(arange(3), path);
    Tensor loaded = load(path, {.mmap = mmap});
    loaded[0].fill_(7);
    EXPECT_TRUE(holds(load(path), {3}, {0, 1, 2}));
    save(loaded.slice(0, 0, 2), path);
    EXPECT_TRUE(holds(load(path), {2}, {7, 1}));
    EXPECT_TRUE(holds(loaded, {3}, {7, 1, 2}));
  }
}

TEST_F(Files, AFailedSaveLeavesTheOldFile) {
  for (const char* name : {"t.safetensors", "t.npz"}) {
    save_tensors({{"old", ones({1})}}, folder / name);
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{4096, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const auto failed = fails_with(
        "cannot write the file", [&] { save_tensors({{"new", ones({100'000})}}, folder / name); });
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_TRUE(failed);
    EXPECT_TRUE(load_tensors(folder / name).contains("old"));
  }
  EXPECT_EQ(file_count(), 2);
}

TEST_F(Files, SavingKeepsLinksAndPermissions) {
  save(ones({1}), folder / "real.npy");
  fs::permissions(folder / "real.npy", fs::perms{0600});
  fs::create_symlink("real.npy", folder / "link.npy");
  save(zeros({2}), folder / "link.npy");
  EXPECT_TRUE(fs::is_symlink(folder / "link.npy"));
  EXPECT_EQ(fs::status(folder / "real.npy").permissions(), fs::perms{0600});
  EXPECT_EQ(load(folder / "real.npy").numel(), 2);
}

TEST_F(Files, RefusesInconsistentSafetensors) {
  const auto refuses = [&](const char* text, const std::string& fields, const char* data) {
    const fs::path path = write_safetensors(R"({"a":{"dtype":"U8",)" + fields + "}}", data);
    EXPECT_TRUE(fails_with(text, [&] { load_tensors(path); }));
    EXPECT_TRUE(fails_with(path, [&] { load_tensors(path); }));
  };
  refuses("truncated", R"("shape":[1000000000000],"data_offsets":[0,1000000000000])", "x");
  refuses("takes 2 bytes", R"("shape":[2],"data_offsets":[0,1])", "x");
  refuses("gap", R"("shape":[1],"data_offsets":[1,2])", "xx");
  refuses("not a size", R"("shape":[-1],"data_offsets":[0,1])", "x");
  refuses("too many", R"("shape":[4294967296,4294967296],"data_offsets":[0,0])", "");
  refuses("appears twice", R"("shape":[1],"shape":[1],"data_offsets":[0,1])", "x");
  refuses("nested", R"("shape":)" + std::string(200, '['), "");
}

TEST_F(Files, RefusedCallsWriteNothing) {
  EXPECT_TRUE(fails_with("undefined", [&] { save(Tensor(), folder / "t.npy"); }));
  EXPECT_TRUE(fails_with("bfloat16", [&] { save(ones({1}, kBFloat16), folder / "t.npy"); }));
  EXPECT_TRUE(fails_with(".npy", [&] { save(ones({1}), folder / "t.pt"); }));
  EXPECT_TRUE(fails_with("directory", [&] { save(ones({1}), folder); }));
  for (const char* name : {"t.safetensors", "t.npz"}) {
    EXPECT_TRUE(fails_with("UTF-8", [&] { save_tensors({{"\xff", ones({1})}}, folder / name); }));
  }
  EXPECT_EQ(file_count(), 0);
  EXPECT_THROW(load(folder / "absent"), FileError);
}

}  // namespace
}  // namespace tensel::test
