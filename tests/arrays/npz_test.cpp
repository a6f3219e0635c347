#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "arrays/npy_header.hpp"
#include "arrays/npz_reader.hpp"
#include "arrays/npz_writer.hpp"
#include "files/temporary_folder.hpp"
#include "support/numbers.hpp"

namespace bench::arrays {
namespace {

using testing::between;

// Replaces a few bytes, and sometimes cuts off the end.
std::string damage(std::string bytes, std::mt19937& random) {
  for (std::int64_t changes = between(random, 1, 3); changes > 0; --changes) {
    bytes[between(random, 0, std::ssize(bytes) - 1)] = static_cast<char>(random());
  }
  if (random() % 4 == 0) bytes.resize(between(random, 0, std::ssize(bytes)));
  return bytes;
}

TEST(Npz, EveryTypeAndShapeComesBackAsItWasWritten) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/x.npz";
  std::mt19937 random(1);
  for (int trial = 0; trial < 70; ++trial) {
    Shape shape(between(random, 0, 4));
    for (std::int64_t& extent : shape) extent = between(random, 1, 19);
    Array array(static_cast<DType>(trial % 9), shape);
    Random(trial, "x").fill(array, 0, 1);
    write_npz(path, {{"x", &array}});
    const Array back = NpzReader(path).read("x", array.dtype());
    EXPECT_EQ(back.shape(), shape);
    EXPECT_TRUE(std::ranges::equal(back.bytes(), array.bytes())) << to_string(shape);
  }
}

TEST(Npz, ADamagedFileIsRefusedOrStillRight) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/x.npz";
  Array array(DType::float32, {5, 7});
  Random(0, "x").fill(array, -1, 1);
  write_npz(path, {{"x", &array}});
  std::stringstream whole;
  whole << std::ifstream(path, std::ios::binary).rdbuf();

  std::mt19937 random(2);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    folder.write("x.npz", damage(whole.str(), random));
    try {
      const Array back = NpzReader(path).read("x", DType::float32);
      EXPECT_TRUE(std::ranges::equal(back.bytes(), array.bytes())) << trial;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1500);
}

TEST(Npz, AValueThatDoesNotConvertIsNamedWithItsPlace) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/x.npz";
  Array array(DType::float64, {2, 2});
  const auto complaint = [&](double value, DType wanted) -> std::string {
    std::ranges::copy(std::array{0.0, 1.0, value, 0.0}, array.data<double>());
    write_npz(path, {{"x", &array}});
    try {
      return to_string(NpzReader(path).read("x", wanted).shape());
    } catch (const InputError& error) {
      return std::string(error.what()).substr(path.size());
    }
  };
  EXPECT_EQ(complaint(1, DType::boolean), "[2, 2]");
  EXPECT_EQ(complaint(2, DType::boolean), ": array 'x': the value at [1, 0] is 2, not 0 or 1");
  EXPECT_TRUE(complaint(0.5, DType::int64).ends_with("is 0.5, not a 64-bit integer"));
  EXPECT_TRUE(complaint(3e9, DType::int32).ends_with("not a 32-bit integer"));
  EXPECT_TRUE(complaint(1e300, DType::float32).ends_with("is 1e+300, not a finite float32"));
  EXPECT_TRUE(complaint(NAN, DType::complex64).ends_with("is nan, not a finite complex number"));
}

TEST(NpyHeader, TakesAnyOrderQuotingAndSpacing) {
  const NpyHeader header =
      parse_npy_header(R"({"shape":(3L,4L) , 'fortran_order':True,'descr':'>i2'})");
  EXPECT_EQ(header.shape, (Shape{3, 4}));
  EXPECT_TRUE(header.fortran_order && header.swapped);
  EXPECT_EQ(header.kind, 'i');
  EXPECT_EQ(header.element_bytes, 2);
}

TEST(NpyHeader, DamageGivesAnInputErrorOrASoundHeader) {
  std::mt19937 random(3);
  const std::string whole = "{'descr': '<f4', 'fortran_order': False, 'shape': (12, 345), }";
  for (int trial = 0; trial < 5000; ++trial) {
    try {
      const NpyHeader header = parse_npy_header(damage(whole, random));
      EXPECT_GT(header.element_bytes, 0);
      EXPECT_GE(product(header.shape), 0);
    } catch (const InputError& error) {
      EXPECT_STRNE(error.what(), "");
    }
  }
}

}  // namespace
}  // namespace bench::arrays
