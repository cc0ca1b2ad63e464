const FREE_SHIPPING_FROM = 5000;
const SHIPPING = 490;

// All amounts are in cents.
function subtotal(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}

function total(items) {
  const goods = subtotal(items);
  const free = goods >= FREE_SHIPPING_FROM;
  return free ? goods : goods + SHIPPING;
}

module.exports = { subtotal, total };
