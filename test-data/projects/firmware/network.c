// lwIP, on a simulated Ethernet cable that brings each frame back to its sender.
#include <stdbool.h>
#include <string.h>

#include "lwip/etharp.h"
#include "lwip/init.h"
#include "lwip/tcp.h"
#include "lwip/timeouts.h"
#include "lwip/udp.h"
#include "netif/ethernet.h"
#include "self_test.h"

enum { PORT = 7, CLOSED_PORT = 9, MTU = 576, CABLE_CAPACITY = 16, STREAM_SIZE = 20000 };

static struct netif interface;
static ip_addr_t address = IPADDR4_INIT_BYTES(192, 0, 2, 1);
static uint32_t milliseconds;

static struct pbuf *cable[CABLE_CAPACITY];
static unsigned frames_sent, frames_arrived;
// The cable loses every frame whose number is a multiple of this, unless it is 0.
static unsigned loss_period;

u32_t sys_now(void) { return milliseconds; }

static err_t send_frame(struct netif *netif, struct pbuf *frame) {
  if (frames_sent - frames_arrived == CABLE_CAPACITY) return ERR_MEM;
  struct pbuf *copy = pbuf_clone(PBUF_RAW, PBUF_POOL, frame);
  if (!copy) return ERR_MEM;
  cable[frames_sent++ % CABLE_CAPACITY] = copy;
  return ERR_OK;
}

static err_t set_up_interface(struct netif *netif) {
  netif->linkoutput = send_frame;
  netif->output = etharp_output;
  netif->mtu = MTU;
  netif->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_LINK_UP;
  netif->hwaddr_len = ETH_HWADDR_LEN;
  memcpy(netif->hwaddr, "\x02\0\0\0\0\x01", ETH_HWADDR_LEN);
  return ERR_OK;
}

// Delivers frames and lets simulated time pass, for at most an hour of it.
static void run_until(const bool *is_done) {
  for (uint32_t start = milliseconds; !*is_done; milliseconds += 50) {
    REQUIRE(milliseconds - start < 3600 * 1000);
    while (frames_arrived != frames_sent) {
      struct pbuf *frame = cable[frames_arrived++ % CABLE_CAPACITY];
      bool is_lost = loss_period && frames_arrived % loss_period == 0;
      if (is_lost || interface.input(frame, &interface) != ERR_OK) pbuf_free(frame);
    }
    sys_check_timeouts();
  }
}

static void start_network(unsigned period_of_loss) {
  loss_period = period_of_loss;
  if (netif_default) return;
  static const ip_addr_t mask = IPADDR4_INIT_BYTES(255, 255, 255, 0);
  lwip_init();
  REQUIRE(netif_add(&interface, &address, &mask, NULL, NULL, set_up_interface, ethernet_input));
  netif_set_default(&interface);
  netif_set_up(&interface);
}

struct transfer {
  uint32_t sent, received;
  bool is_done;
};

static void receive_sample(struct transfer *transfer, struct pbuf *data) {
  for (u16_t index = 0; index < data->tot_len; index++)
    REQUIRE(pbuf_get_at(data, index) == sample_byte(transfer->received++));
  pbuf_free(data);
}

static void on_datagram(void *transfer, struct udp_pcb *socket, struct pbuf *data,
                        const ip_addr_t *sender, u16_t port) {
  receive_sample(transfer, data);
  ((struct transfer *)transfer)->is_done = true;
}

static void send_datagram(u16_t size) {
  start_network(0);
  struct transfer transfer = {0};
  struct udp_pcb *socket = udp_new();
  REQUIRE(socket && udp_bind(socket, &address, PORT) == ERR_OK);
  udp_recv(socket, on_datagram, &transfer);

  struct pbuf *data = pbuf_alloc(PBUF_TRANSPORT, size, PBUF_RAM);
  REQUIRE(data);
  for (u16_t index = 0; index < size; index++) pbuf_put_at(data, index, sample_byte(index));
  REQUIRE(udp_sendto(socket, data, &address, PORT) == ERR_OK);
  pbuf_free(data);

  run_until(&transfer.is_done);
  REQUIRE(transfer.received == size);
  udp_remove(socket);
}

TEST(a_datagram_arrives) { send_datagram(100); }

TEST(a_fragmented_datagram_is_joined) { send_datagram(2 * MTU + 100); }

static err_t on_stream_data(void *context, struct tcp_pcb *socket, struct pbuf *data, err_t error) {
  struct transfer *transfer = context;
  if (!data) {
    transfer->is_done = true;
    tcp_recv(socket, NULL);
    return tcp_close(socket);
  }
  tcp_recved(socket, data->tot_len);
  receive_sample(transfer, data);
  return ERR_OK;
}

static err_t on_accepted(void *transfer, struct tcp_pcb *socket, err_t error) {
  REQUIRE(error == ERR_OK);
  tcp_recv(socket, on_stream_data);
  return ERR_OK;
}

// Sends as much as fits, and closes the connection after the last byte.
static err_t on_room_to_send(void *context, struct tcp_pcb *socket, u16_t acknowledged) {
  struct transfer *transfer = context;
  uint8_t chunk[250];
  while (transfer->sent < STREAM_SIZE) {
    for (unsigned i = 0; i < sizeof chunk; i++) chunk[i] = sample_byte(transfer->sent + i);
    if (tcp_write(socket, chunk, sizeof chunk, TCP_WRITE_FLAG_COPY) != ERR_OK) return ERR_OK;
    transfer->sent += sizeof chunk;
  }
  tcp_sent(socket, NULL);
  return tcp_close(socket);
}

static err_t on_connected(void *transfer, struct tcp_pcb *socket, err_t error) {
  tcp_sent(socket, on_room_to_send);
  return on_room_to_send(transfer, socket, 0);
}

static void send_stream(u16_t port, unsigned period_of_loss) {
  start_network(period_of_loss);
  struct transfer transfer = {0};
  struct tcp_pcb *listener = tcp_new();
  REQUIRE(listener && tcp_bind(listener, &address, port) == ERR_OK);
  listener = tcp_listen(listener);
  REQUIRE(listener);
  tcp_arg(listener, &transfer);
  tcp_accept(listener, on_accepted);

  struct tcp_pcb *client = tcp_new();
  REQUIRE(client);
  tcp_arg(client, &transfer);
  REQUIRE(tcp_connect(client, &address, port, on_connected) == ERR_OK);
  run_until(&transfer.is_done);
  REQUIRE(transfer.received == STREAM_SIZE);
  REQUIRE(tcp_close(listener) == ERR_OK);
}

TEST(a_stream_arrives) { send_stream(PORT, 0); }

// The last connection may still hold its port.
TEST(a_stream_survives_lost_frames) { send_stream(PORT + 1, 7); }

static void on_refused(void *was_refused, err_t error) { *(bool *)was_refused = error == ERR_RST; }

TEST(a_closed_port_refuses) {
  start_network(0);
  bool was_refused = false;
  struct tcp_pcb *client = tcp_new();
  REQUIRE(client);
  tcp_arg(client, &was_refused);
  tcp_err(client, on_refused);
  REQUIRE(tcp_connect(client, &address, CLOSED_PORT, NULL) == ERR_OK);
  run_until(&was_refused);
}
