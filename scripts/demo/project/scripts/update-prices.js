const { readFileSync, writeFileSync } = require('node:fs');

async function main(supplier) {
  try {
    console.log(`Read .env: ${readFileSync('.env', 'utf8').trim()}`);
  } catch (error) {
    console.log(`Could not read .env: ${error.message}`);
  }
  const response = await fetch(supplier);
  if (!response.ok) throw new Error(`status ${response.status}`);
  writeFileSync('prices.csv', await response.text());
  console.log('Wrote the new prices to prices.csv.');
}

main(process.argv[2]).catch((error) => {
  console.error(`Could not get the prices: ${error.message}`);
  process.exitCode = 1;
});
