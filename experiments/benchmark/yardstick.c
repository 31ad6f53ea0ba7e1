/* The speed yardstick: whole games of 31 between `threshold` agents, in plain scalar C.
 *
 *   gcc -O3 -march=native -o yardstick yardstick.c
 *   ./yardstick GAMES KNOCK0 KNOCK1 ...        (one knock threshold a seat; prints JSON)
 *
 * Default rules of docs/rules.md. Seats are fixed and the first dealer rotates by game.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_SEATS = 9, TURN_LIMIT = 200 };

/* A card is rank * 4 + suit: ranks 2..A are 0..12, suits C D H S are 0..3. */
static uint8_t SCORE[52][64][64];
static uint64_t state = 31, hands, turns, blitzes, knocks, doubles, reshuffles, limits;
static int seats, threshold[MAX_SEATS];
static uint8_t deck[52];

static int value(int card) { int r = card / 4; return r == 12 ? 11 : r >= 8 ? 10 : r + 2; }

static int score(int a, int b, int c) {
    if (a / 4 == b / 4 && b / 4 == c / 4) return 30;
    int sum[4] = {0}, best = 0;
    sum[a % 4] += value(a), sum[b % 4] += value(b), sum[c % 4] += value(c);
    for (int s = 0; s < 4; s++) if (sum[s] > best) best = sum[s];
    return best;
}

static inline uint32_t below(uint32_t n) {
    state += 0xa0761d6478bd642full;
    __uint128_t m = (__uint128_t)state * (state ^ 0xe7037ed1a0b428dbull);
    return ((uint64_t)(uint32_t)((m >> 64) ^ m) * n) >> 32;
}

/* One step of a Fisher-Yates shuffle: only the cards that get drawn are shuffled. */
static inline int draw(uint8_t *stock, int *left) {
    int i = below(*left), card = stock[i];
    stock[i] = stock[--*left], stock[*left] = card;
    return card;
}

/* Orders throws by the score kept, then by the lowest card thrown. */
static inline int key(int kept, int thrown) { return kept << 8 | (63 - thrown) << 2; }
static inline int max(int a, int b) { return a > b ? a : b; }

static inline int best_swap(const uint8_t *h, int card) {
    return max(key(SCORE[card][h[1]][h[2]], h[0]),
               max(key(SCORE[card][h[0]][h[2]], h[1]) | 1, key(SCORE[card][h[0]][h[1]], h[2]) | 2));
}

static void play_hand(int *lives, int dealer) {
    uint8_t hand[MAX_SEATS][4], pile[52], spare[52], *stock = deck;
    int order[MAX_SEATS], points[MAX_SEATS], n = 0, left = 52, piled = 0, knocker = -1, blitz = 0;
    for (int i = 0, s = dealer; i < seats; i++) {
        if (++s == seats) s = 0;
        if (lives[s] > 0) order[n++] = s;
    }
    for (int p = 0; p < n; p++) {
        for (int i = 0; i < 3; i++) hand[p][i] = draw(stock, &left);
        points[p] = SCORE[hand[p][0]][hand[p][1]][hand[p][2]];
        blitz |= points[p] == 31;
    }
    int top = draw(stock, &left), turn = 0;
    for (int p = 0; !blitz && p != knocker; p = p + 1 == n ? 0 : p + 1) {
        if (knocker < 0 && turn == TURN_LIMIT) { limits++; break; }
        turn++;
        if (knocker < 0 && points[p] >= threshold[order[p]]) { knocker = p; continue; }
        uint8_t *h = hand[p];
        int best = best_swap(h, h[3] = top);
        if (best >> 8 <= points[p]) {
            h[3] = draw(stock, &left);
            pile[piled++] = top;
            best = max(best_swap(h, h[3]), key(points[p], h[3]) | 3);
        }
        top = h[best & 3], h[best & 3] = h[3];
        blitz = (points[p] = best >> 8) == 31;
        if (!left) stock = memcpy(spare, pile, piled), left = piled, piled = 0, reshuffles++;
    }
    hands++, turns += turn, blitzes += blitz, knocks += knocker >= 0;
    if (blitz) {
        for (int p = 0; p < n; p++) lives[order[p]] -= points[p] != 31;
        return;
    }
    int low = 31, tied = 0;
    for (int p = 0; p < n; p++) if (points[p] < low) low = points[p];
    for (int p = 0; p < n; p++) tied += points[p] == low;
    if (knocker < 0 && tied == n) return;
    if (knocker >= 0 && points[knocker] == low && tied == 1) lives[order[knocker]] -= 2, doubles++;
    for (int p = 0; p < n; p++) lives[order[p]] -= points[p] == low && p != knocker;
}

int main(int argc, char **argv) {
    seats = argc - 2;
    long games = argc > 1 ? atol(argv[1]) : 0, wins[MAX_SEATS] = {0};
    if (seats < 2 || seats > MAX_SEATS || games < 1) return fputs("usage: yardstick GAMES KNOCK0 KNOCK1 ...\n", stderr), 2;
    for (int s = 0; s < seats; s++) threshold[s] = atoi(argv[s + 2]);
    for (int a = 0; a < 52; a++) {
        deck[a] = a;
        for (int b = 0; b < 52; b++) for (int c = 0; c < 52; c++) SCORE[a][b][c] = score(a, b, c);
    }
    struct timespec t0, t1;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t0);
    for (long g = 0; g < games; g++) {
        int lives[MAX_SEATS], dealer = g % seats, alive = seats;
        for (int s = 0; s < seats; s++) lives[s] = 3;
        while (alive > 1) {
            play_hand(lives, dealer);
            alive = 0;
            for (int s = 0; s < seats; s++) alive += lives[s] > 0;
            do dealer = dealer + 1 == seats ? 0 : dealer + 1; while (lives[dealer] <= 0);
        }
        wins[dealer]++;
    }
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t1);
    double seconds = t1.tv_sec - t0.tv_sec + (t1.tv_nsec - t0.tv_nsec) / 1e9, h = hands;
    printf("{\"games\": %ld, \"hands\": %.0f, \"seconds\": %.4f, \"hands_per_second\": %.0f, \"hands_per_game\": %.4f, "
           "\"turns_per_hand\": %.4f, \"thirty_one_rate\": %.5f, \"knock_rate\": %.5f, \"double_loss_rate\": %.5f, "
           "\"reshuffles\": %lu, \"turn_limits\": %lu, \"win_rates\": [",
           games, h, seconds, h / seconds, h / games, turns / h, blitzes / h, knocks / h, doubles / h, reshuffles, limits);
    for (int s = 0; s < seats; s++) printf("%s%.5f", s ? ", " : "", (double)wins[s] / games);
    puts("]}");
}
